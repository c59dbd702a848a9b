//! Which column is which: a reading is taken only if it is the only sensible one.

use ctd_io::{Spelling, Weights};

use crate::{assert_all_give, assert_all_refused, assert_refused, edges, notes, read, read_with};

#[test]
fn ids_go_by_their_names() {
    assert_all_give(
        "1 2 1; 2 3 1",
        &[
            "name,kind,from_bus,to_bus\nL1,A,1,2\nL2,A,2,3\n",
            "line,StationTo,StationFrom\nL1,2,1\nL2,3,2\n",
            "kind,start_station_id,end_station_id,start_time,end_time\nA,1,2,5,6\nB,2,3,7,8\n",
            "source_id,source_name,target_id,target_name\n1,x,2,y\n2,y,3,z\n",
            "node1,node2,start,end\n1,2,2020-01-01,2020-02-01\n2,3,2020-01-01,2020-03-01\n",
            "one,other,valid_from,valid_to\n1,2,2020-01-01,2020-02-01\n2,3,2020-01-01,2020-03-01\n",
            "id,parent\n1,2\n2,3\n",
        ],
    );
}

#[test]
fn a_weight_a_time_or_a_row_number_is_never_an_id() {
    assert_all_give(
        "x y 1; y z 1",
        &[
            "timestamp,a,b\n5,x,y\n6,y,z\n",
            "when,a,b,w\n1600000000,x,y,1\n1600000500,y,z,1\n",
            "day,a,b,w\n2021-03-01,x,y,1\n2021-03-02,y,z,1\n",
            "2021-03-01,x,y\n2021-03-02,y,z\n",
            "index,a,b\n4,x,y\n9,y,z\n",
            "n,a,b,w\n1,x,y,1\n2,y,z,1\n",
            ",Unnamed: 0,a,b,weight\n0,4,x,y,1\n1,9,y,z,1\n",
            "weight,a,b,type\n1,x,y,p\n1,y,z,q\n",
            ",0,1,2\n0,x,y,1\n1,y,z,1\n",
            ",friend,weight\nx,y,1\ny,z,1\n",
            ",,weight\nx,y,1\ny,z,1\n",
            "s,t,w\nx,y,1\ny,z,1\n",
        ],
    );
}

#[test]
fn ids_that_cannot_be_told_are_asked_about() {
    assert_all_refused(
        "pass --columns",
        &[
            "line,maker,here,there\nL1,A,x,y\nL2,A,y,z\n",
            "alice knows bob\nbob likes cy\n",
            "x,y,1,red\ny,z,2,blue\n",
            "from_id,to_id,src_id,dst_id,from_id,to_id\n1,2,3,4,5,6\n",
            "from_bus,to_bus,from_zone,to_zone\n1,2,7,7\n2,3,7,8\n",
            "one,other,open_from,open_to\nx,y,1990,2001\ny,z,1991,2002\n",
            "lanes,a,b,weight\n40,1,2,1\n70,2,3,1\n",
            "nr,a,b,weight\n1,7,8,1\n2,8,9,1\n3,9,7,1\n",
            "0,7,8\n1,8,9\n2,9,7\n3,7,10\n4,10,8\n",
            "1600000000 1 2\n1600000020 2 3\n",
            "0.5 1 2\n0.25 2 3\n",
            "x,y\n0.1,0.2\n0.3,0.4\n",
            "0 1 2 3\n1 0 2 3\n2 0 1 3\n3 0 1 2\n",
            "valid_from,valid_to,a,b\n2001,2002,x,y\n2002,2004,y,z\n",
            "(1, 2)\n(2, 3)\n",
            "1: 2 3\n2: 1 3\n3: 1 2\n",
            "1 -> 2\n2 -> 3\n",
            "# w,a,b\n5,1,2\n7,2,3\n",
            "# a b year\n1 2 2001\n2 3 2002\n",
        ],
    );
}

#[test]
fn other_doubts_are_asked_about() {
    assert_refused(read("g.csv", "source,target,weight,Weight\na,b,1,5\n"), "pass --weight-column");
    assert_refused(read("g.csv", "0.5,0.5\n0.2,0.8\n"), "pass --format matrix");
    assert_all_give("1 2 5; 2 3 7", &["# s t w\n1 2 5\n2 3 7\n", "# Date: 3 March\n1 2 5\n2 3 7\n"]);
}

#[test]
fn without_a_header_the_third_column_is_the_weight_unless_it_is_a_time() {
    assert_all_give(
        "1 2 5; 2 3 7",
        &["1 2 5 1082040961\n2 3 7 1082155839\n", "1,2,5,2020-01-01\n2,3,7,2020-01-02\n"],
    );
    assert_all_give("1 2 1000000000; 2 3 1000000000", &["1 2 1000000000\n2 3 1000000000\n"]);
    let late = format!("{}2 3 1082155839000\n", "1 2 1082040961000\n".repeat(500));
    let keys = "0 1 0\n1 2 0\n1 2 1\n0 2 0\n";
    assert_all_refused("pass --weights none", &["1 2 1082040961\n2 3 1082155839\n", &late, keys]);
    let told = read_with("g.txt", "1 2 1082040961\n2 3 1082155839\n", |options| {
        options.weights = Some(Weights::Conductance)
    });
    assert_eq!(edges(told), "1 2 1082040961; 2 3 1082155839");

    let four = "a b 2 5\nb c 3 7\n";
    assert_refused(read("g.txt", four), "what column 4 holds");
    assert_eq!(
        edges(read_with("g.txt", four, |options| options.weight_column = Some("4".into()))),
        "a b 5; b c 7"
    );
    assert_eq!(
        edges(read_with("g.txt", four, |options| options.weights = Some(Weights::None))),
        "a b 1; b c 1"
    );
    let first = read_with("g.txt", "0.5 a b\n4 b c\n", |options| options.weight_column = Some("1".into()));
    assert_eq!(edges(first), "a b 0.5; b c 4");
}

#[test]
fn a_first_row_that_may_be_a_header_is_asked_about() {
    assert_all_refused(
        "pass --header or --no-header",
        &[
            "0,1,2\n7,8,2.5\n8,9,3.5\n",
            "0,1\nx,y\ny,z\n",
            "here,there\nn1,n2\nn2,n3\n",
            "person,friend\nann,bob\nbob,cy\n",
        ],
    );
    assert!(notes(read("g.csv", "0,1\n1,2\n2,3\n")).contains("pass --header if it is pandas' header"));
    assert_eq!(
        edges(read_with("g.csv", "0,1,2\n7,8,2.5\n", |options| options.header = Some(true))),
        "7 8 2.5"
    );
    assert!(notes(read("g.txt", "4 3\n1 2\n2 3\n3 4\n")).contains("if it counts the nodes and edges"));
}

#[test]
fn a_header_may_stand_behind_a_mark() {
    assert_all_give(
        "1 2 0.1; 2 3 0.05",
        &[
            "# source,target,resistance\n1,2,10\n2,3,20\n",
            "# source,target,resistance\n1.0e+00 2.0e+00 1.0e+01\n2.0e+00 3.0e+00 2.0e+01\n",
            "# A circuit\n%length\tto\tfrom\n# ---\n10\t2\t1\n20\t3\t2\n",
        ],
    );
    assert_all_give(
        "1 2 10; 2 3 20",
        &["# source to target\n1 2 10\n2 3 20\n", "# source target\n1 2 10\n2 3 20\n"],
    );
    let asked = "#a\tb\tinternal1\tinternal2\tscore\nx\ty\t981\t982\t4\n";
    assert_eq!(
        edges(read_with("g.tsv", asked, |options| options.weight_column = Some("score".into()))),
        "x y 4"
    );
    assert_all_refused(
        "pass --weights resistance or conductance",
        &[
            "# a,b,resistance\n1,2,10\n",
            "# columns: from to length\n1 2 10\n",
            "u v Length (m)\n1 2 10\n2 3 20\n",
        ],
    );
}

#[test]
fn a_comment_with_the_shape_of_a_row_gets_a_note() {
    assert!(
        notes(read("g.csv", "source,target\n#py,u\nu,v\n")).starts_with("line 2 was skipped as a comment")
    );
    let late = format!("{}#3 4 5\n# a remark\n#5 6 7\n", "1 2 3\n".repeat(100_000));
    assert!(
        notes(read("g.txt", late))
            .contains("line 100001 was skipped as a comment but looks like a row (as 1 more")
    );
    assert_eq!(notes(read("g.txt", "# two words\n1 2\n#so far\n2 3\n")), "");
}

#[test]
fn the_separator_splits_the_header_and_the_rows_alike() {
    assert_all_give(
        "a b 1; b c 1",
        &[
            "source,target,tags\na,b,x;y\nb,c,x;y\n",
            "# source,target,tags\na,b,x;y\nb,c,x;y\n",
            "source target tags\na b x,y\nb c x,y\n",
            "Survey, March\na;b;1,0\nb;c;1,0\n",
            ",source,target,weight\n,a,b,1\n,b,c,1\n",
            ",a,b,,1\n,b,c,,1\n",
            "source,target,weight\na,b,\nb,c,\n",
            "% sym posweighted\na\tb 1\nb\tc 1\n",
        ],
    );
    assert_all_give("Lee, A Kim, B 1; Kim, B Cy, C 1", &["Lee, A;Kim, B\nKim, B;Cy, C\n"]);
    let late = format!("source,target,weight\n{}b,c,4\n", "a,b,\n".repeat(300));
    assert_refused(read("g.csv", late), "line 302: column 3 is empty in the first rows");
}

#[test]
fn near_equal_ids_stay_apart_and_get_a_note() {
    assert!(notes(read("g.txt", "ann bob\nAnn bob\n")).starts_with("\"ann\" and \"Ann\" are two nodes"));
    assert!(notes(read("g.txt", "Jose\u{301} x\nx Jos\u{e9}\n")).contains("Unicode form"));
    assert_eq!(notes(read("g.txt", "Ann Bob\nBob Jos\u{e9}\n")), "");
}

#[test]
fn remedies_are_spelled_for_each_front_end() {
    let error = read("g.csv", "source,target,--x y\na,b,2\n").unwrap_err();
    assert!(error.to_string().ends_with("\"--x y\"; pass --weight-column \"--x y\", or --weights none"));
    assert!(
        error
            .spelled(Spelling::Keywords)
            .ends_with("\"--x y\"; pass weight_column=\"--x y\", or weights=\"none\"")
    );
}
