//! What the plots show, read back from their SVG.

use std::collections::BTreeMap;

use ctd_core::Monitor;
use ctd_core::spectrum::Embedding;
use ctd_io::Loaded;
use ctd_io::plot::{self, Subject};

use crate::{Folder, assert_refused, read, read_with};

fn subject(loaded: &Loaded) -> Subject<'_> {
    Subject { graph: loaded.graph.undirected().unwrap(), ids: &loaded.ids, account: Some(&loaded.account) }
}

fn clusters(loaded: &Loaded, label: impl Fn(u32) -> u32) -> String {
    let (folder, labels) = (Folder::new(), Vec::from_iter(loaded.graph.nodes().map(label)));
    plot::clusters(&folder.path("c.svg"), subject(loaded), &labels, &Monitor::default()).unwrap();
    folder.text("c.svg")
}

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// The pixels of the dots by colour, without the legend's, which is the last of each.
fn dots(svg: &str) -> Vec<Vec<[f64; 2]>> {
    let mut colours = BTreeMap::<_, Vec<_>>::new();
    for circle in svg.lines().filter(|line| line.starts_with("<circle")) {
        let field = |name| circle.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap();
        colours.entry(field("fill")).or_default().push(["cx", "cy"].map(|name| field(name).parse().unwrap()));
    }
    colours.into_values().map(|dots| dots[..dots.len() - 1].to_vec()).collect()
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The share of the dots that lie nearest to the centre of their own colour.
fn share_at_home(svg: &str) -> f64 {
    let colours = dots(svg);
    let centre = |dots: &Vec<[f64; 2]>| {
        [0, 1].map(|axis| dots.iter().map(|dot| dot[axis]).sum::<f64>() / dots.len() as f64)
    };
    let centres: Vec<_> = colours.iter().map(centre).collect();
    let mut at_home = 0;
    for (dots, &own) in colours.iter().zip(&centres) {
        let is_home = |&&dot: &&_| centres.iter().all(|&other| distance(dot, own) <= distance(dot, other));
        at_home += dots.iter().filter(is_home).count();
    }
    at_home as f64 / colours.concat().len() as f64
}

#[test]
fn eigenvalues_of_any_size_are_drawn() {
    let folder = Folder::new();
    for values in [&[][..], &[0.0], &[1e-300, 1e300], &[1.0, 1.0 + 1e-15, f64::NAN]] {
        plot::eigenvalues(&folder.path("e.svg"), ctd_core::Laplacian::Normalized, values).unwrap();
        let finite = values.iter().filter(|value| value.is_finite()).count();
        assert_eq!(folder.text("e.svg").matches("<circle").count(), finite);
    }
}

#[test]
fn a_small_graph_has_its_edges_and_its_names_as_text() {
    let barbell = read("g.csv", "source,target\n<b>,a&b\na&b,c\u{1}\nc\u{1},<b>\nc\u{1},x\nx,y\ny,z\nz,x\n");
    let svg = clusters(&barbell.unwrap(), |node| node / 3);
    assert_eq!(svg.matches("<polyline").count(), 7);
    assert!(svg.contains("&lt;b&gt;") && svg.contains("a&amp;b") && !svg.contains('\u{1}'), "{svg}");
    assert_eq!(share_at_home(&svg), 1.0);
}

#[test]
fn points_in_a_plane_stay_where_they_lie() {
    let points = read_with("p.csv", "x,y\n0,0\n3,0\n3,4\n", |options| options.knn = Some(1)).unwrap();
    let [a, b, c] = dots(&clusters(&points, |_| 0)).concat()[..] else { panic!("not three dots") };
    let mut sides = [distance(a, b), distance(b, c), distance(c, a)];
    sides.sort_by(f64::total_cmp);
    assert!(
        (sides[0] / sides[2] - 0.6).abs() < 0.01 && (sides[1] / sides[2] - 0.8).abs() < 0.01,
        "{sides:?}"
    );
}

#[test]
fn a_wide_graph_keeps_its_shape_in_a_small_file() {
    let grid = lines(499 * 499, |at| {
        let node = at / 499 * 500 + at % 499;
        format!("{node} {}\n{node} {}", node + 1, node + 500)
    });
    let svg = clusters(&read("g.txt", grid).unwrap(), |node| node / 125_000 * 2 + node % 500 / 250);
    assert!(svg.len() < 1_200_000 && share_at_home(&svg) > 0.95, "{}, {}", svg.len(), share_at_home(&svg));
}

#[test]
fn the_clusters_of_a_network_stand_apart_without_its_strays() {
    let stars = lines(3000, |leaf| format!("{} {}", leaf + 3, leaf % 3)) + "0 1\n1 2\n3003 3004\n";
    let svg = clusters(&read("g.txt", stars).unwrap(), |node| node % 3);
    assert!(svg.contains("leaves out 2 nodes in 1 smaller component"));
    assert_eq!(share_at_home(&svg), 1.0);
}

#[test]
fn an_embedding_shows_the_bulk_of_the_largest_component() {
    let paths = read("g.txt", lines(300, |node| format!("{node} {}", node + 1)) + "301 302\n").unwrap();
    let place = |node: u32| if node < 300 { [node % 20, node / 20].map(f64::from) } else { [1e6; 2] };
    let mut embedding = Embedding { dim: 2, coordinates: (0..303).flat_map(place).collect() };
    let folder = Folder::new();
    let draw = |embedding: &Embedding| {
        plot::embedding(&folder.path("e.svg"), subject(&paths), "commute", embedding, &Monitor::default())
    };
    draw(&embedding).unwrap();
    let svg = folder.text("e.svg");
    assert_eq!(svg.matches("<circle").count(), 300);
    assert!(svg.contains("2 nodes in 1 smaller component and 1 node far outside the frame"));
    embedding.coordinates.pop();
    assert_refused(draw(&embedding), "a value for each node");
}
