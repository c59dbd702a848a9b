//! Text for the user that names options, which each front end spells in its own way.

use std::fmt;

/// How a front end writes its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `--weight-column km`, as on the command line.
    Flags,
    /// `weight_column="km"`, as in Python.
    Keywords,
}

/// An option, and perhaps what to set it to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    name: &'static str,
    value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Value {
    Unstated,
    Switch(bool),
    OneOf(Vec<String>),
    Number(String),
    Numbers(Vec<usize>),
}

impl Setting {
    /// The option whose keyword is `name`, such as `weight_column`.
    pub const fn named(name: &'static str) -> Self {
        Self { name, value: Value::Unstated }
    }

    /// An option that is on or off.
    pub const fn switch(name: &'static str, on: bool) -> Self {
        Self { name, value: Value::Switch(on) }
    }

    /// The option with a word for its value.
    pub fn is(&self, word: impl ToString) -> Self {
        self.one_of([word])
    }

    /// The option with a choice of words.
    pub fn one_of(&self, words: impl IntoIterator<Item: ToString>) -> Self {
        Self {
            name: self.name,
            value: Value::OneOf(words.into_iter().map(|word| word.to_string()).collect()),
        }
    }

    /// The option with a number for its value.
    pub fn number(&self, number: f64) -> Self {
        Self { name: self.name, value: Value::Number(number.to_string()) }
    }

    /// The option with a list of numbers for its value.
    pub fn numbers(&self, numbers: impl Into<Vec<usize>>) -> Self {
        Self { name: self.name, value: Value::Numbers(numbers.into()) }
    }

    /// The option's keyword.
    pub fn name(&self) -> &'static str {
        self.name
    }

    fn as_flag(&self) -> String {
        let name = self.name.replace('_', "-");
        match &self.value {
            Value::Unstated if name.len() == 1 => format!("-{name}"),
            Value::Number(number) => format!("--{name} {number}"),
            Value::Unstated | Value::Switch(true) => format!("--{name}"),
            Value::Switch(false) if name == "directed" => "--undirected".into(),
            Value::Switch(false) => format!("--no-{name}"),
            Value::OneOf(words) => {
                let is_bare = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
                let typed = |word: &String| if is_bare(word) { word.clone() } else { format!("{word:?}") };
                format!("--{name} {}", alternatives(words.iter().map(typed).collect()))
            }
            Value::Numbers(numbers) => format!("--{name} {}", joined(numbers, ",")),
        }
    }

    fn as_keyword(&self) -> String {
        let name = self.name;
        match &self.value {
            Value::Unstated => name.into(),
            Value::Number(number) => format!("{name}={number}"),
            Value::Switch(on) => format!("{name}={}", if *on { "True" } else { "False" }),
            Value::OneOf(words) => {
                format!("{name}={}", alternatives(words.iter().map(|word| format!("{word:?}")).collect()))
            }
            Value::Numbers(numbers) => format!("{name}=({})", joined(numbers, ", ")),
        }
    }
}

/// "a, b or c".
fn alternatives(words: Vec<String>) -> String {
    match words.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} or {last}", earlier.join(", ")),
        _ => words.concat(),
    }
}

fn joined(numbers: &[usize], separator: &str) -> String {
    numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(separator)
}

/// Text with [`Setting`]s in it. It displays with the command line's flags.
///
/// ```
/// use ctd_core::{Setting, Spelling, message};
///
/// let advice = message!("{} is ignored; pass {}", "km", Setting::named("weight_column").is("km"));
/// assert_eq!(advice.to_string(), "km is ignored; pass --weight-column km");
/// assert_eq!(advice.spelled(Spelling::Keywords), "km is ignored; pass weight_column=\"km\"");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Setting(Setting),
}

/// Makes a [`Message`] by putting text, counts, settings or messages in place of each `{}`.
#[macro_export]
macro_rules! message {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        // Has the compiler count the places.
        _ = format_args!(concat!($template) $(, stringify!($part))*);
        $crate::Message::fill($template, vec![$($crate::Message::from($part)),*])
    }};
}

impl Message {
    #[doc(hidden)]
    pub fn fill(template: &str, parts: Vec<Self>) -> Self {
        let (mut pieces, mut parts) = (Vec::new(), parts.into_iter());
        for text in template.split("{}") {
            pieces.push(Piece::Text(text.into()));
            pieces.extend(parts.next().unwrap_or_default().0);
        }
        pieces.retain(|piece| *piece != Piece::Text(String::new()));
        Self(pieces)
    }

    /// The text as one front end writes it.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let spell = |piece: &Piece| match (piece, spelling) {
            (Piece::Text(text), _) => text.clone(),
            (Piece::Setting(setting), Spelling::Flags) => setting.as_flag(),
            (Piece::Setting(setting), Spelling::Keywords) => setting.as_keyword(),
        };
        self.0.iter().map(spell).collect()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting(setting)])
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Message {
    fn from(count: usize) -> Self {
        count.to_string().into()
    }
}

impl From<u64> for Message {
    fn from(count: u64) -> Self {
        count.to_string().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Spelling::Flags))
    }
}

/// "1 node" or "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The options of computing that messages name.
#[allow(missing_docs, reason = "each is the option of its name")]
pub mod setting {
    use super::Setting;

    pub const COST_COLUMN: Setting = Setting::named("cost_column");
    pub const DIM: Setting = Setting::named("dim");
    pub const EPSILON: Setting = Setting::named("epsilon");
    pub const ERROR: Setting = Setting::named("error");
    pub const FIXED: Setting = Setting::named("fixed");
    pub const GROUNDS: Setting = Setting::named("grounds");
    pub const K: Setting = Setting::named("k");
    pub const LARGEST_COMPONENT: Setting = Setting::switch("largest_component", true);
    pub const MAX_MEMORY: Setting = Setting::named("max_memory");
    pub const METHOD: Setting = Setting::named("method");
    pub const REFINE: Setting = Setting::switch("refine", true);
    pub const STEPS: Setting = Setting::named("steps");
    pub const UNDIRECTED: Setting = Setting::switch("directed", false);
    pub const UNKNOWN: Setting = Setting::named("unknown");
}
