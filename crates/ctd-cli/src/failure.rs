//! Why a run ends without its answer.

use std::fmt;

use ctd::io::{self, Ids};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The call is wrong, whatever the files hold.
    Usage(String),
    Files(io::Error),
    /// It speaks of node numbers until it has been through [`Failure::with_ids`].
    Computing(ctd::Error),
    Other(String),
}

impl Failure {
    pub const FAILED: u8 = 1;
    pub const WRONG_CALL: u8 = 2;

    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::Usage(_)
            | Self::Computing(ctd::Error::Invalid(_) | ctd::Error::NoCosts | ctd::Error::Directed { .. }) => {
                Self::WRONG_CALL
            }
            Self::Files(error) if error.is_usage() => Self::WRONG_CALL,
            _ => Self::FAILED,
        }
    }

    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Files(error) if error.is_closed_pipe())
    }

    /// Names nodes by their ids.
    pub fn with_ids(self, ids: &Ids) -> Self {
        let Self::Computing(error) = &self else { return self };
        let message = ctd::explain(error, ids).to_string();
        if self.status() == Self::WRONG_CALL { Self::Usage(message) } else { Self::Other(message) }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Files(error)
    }
}

impl From<ctd::Error> for Failure {
    fn from(error: ctd::Error) -> Self {
        Self::Computing(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Other(message) => message.fmt(f),
            Self::Files(error) => error.fmt(f),
            Self::Computing(error) => error.message(error.to_string()).fmt(f),
        }
    }
}
