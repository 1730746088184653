//! The engine against a plain list of rows, on trees large enough to take every shortcut.

mod model;
mod nesting;
mod snapshots;

use everfind_index::{Subtree, evaluate};
use everfind_query::{
    Anchor, CancelToken, Field, Page, PathRule, Pattern, RawPath, Row, Search, finish,
};
use everfind_query::{Sort, SortKey};

use crate::model::{Model, Rng, matches};

fn check(model: &Model, rng: &mut Rng) {
    let (scope, search) = (model.some_folder(rng), rng.search());
    compare(model, &scope, &search, &model.visible(&scope, &search.denied));
}

fn compare(model: &Model, scope: &RawPath, search: &Search, visible: &[Row]) {
    let folder = model.index.find(scope.below(model.index.root()).unwrap()).unwrap();
    let source = Subtree { index: &model.index, folder, scope };

    let (mut rows, mut expected_rows) = (Vec::new(), Vec::new());
    let mut summary = evaluate(search, &[source], &CancelToken::default(), &mut rows).unwrap();
    let mut expected = finish(matches(&search.filter, visible), search, &mut expected_rows);

    for summary in [&mut summary, &mut expected] {
        summary.groups.sort_by(|a, b| a.key.cmp(&b.key));
    }
    let context = |search: &Search| format!("in {scope}: {search:?}");
    assert_eq!(summary, expected, "{}", context(search));
    assert_eq!(rows, expected_rows, "{}", context(search));
}

#[test]
fn answers_equal_a_plain_scan_through_edits_and_compactions() {
    for seed in 0..6 {
        let mut rng = Rng::new(seed);
        let mut model = Model::new();
        model.grow(&mut rng, 900);
        for round in 0..6 {
            (0..20).for_each(|_| check(&model, &mut rng));
            if round % 2 == 0 {
                model.compact_while(|model| model.churn(&mut rng, round * 10));
            } else {
                model.churn(&mut rng, 60);
            }
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "it is slow under Wine, and the same on every system")]
fn answers_equal_a_plain_scan_where_the_name_tables_and_several_blocks_come_into_play() {
    let (mut rng, mut model) = (Rng::new(7), Model::new());
    model.grow(&mut rng, 300);
    model.add_wide_folder(&mut rng, "large", 7000);
    let small = model.add_wide_folder(&mut rng, "small", 2200);
    model.compact_while(|model| drop(model.add_wide_folder(&mut rng, "new", 500)));
    (0..10).for_each(|_| check(&model, &mut rng));
    for scope in [model.index.root(), &small] {
        let visible = model.visible(scope, &[]);
        (0..60).for_each(|_| compare(&model, scope, &rng.name_search(), &visible));
    }
}

#[test]
fn the_first_few_of_thousands_by_size_or_date_equal_a_full_sort() {
    let (mut rng, mut model) = (Rng::new(9), Model::new());
    model.add_wide_folder(&mut rng, "old", 6000);
    model.scatter(&mut rng, 1);
    model.compact_while(|model| drop(model.add_wide_folder(&mut rng, "new", 600)));
    for step in [1000, 3] {
        model.scatter(&mut rng, step);
        let (scope, keys) = (model.index.root(), [SortKey::Size, SortKey::Modified]);
        let visible = model.visible(scope, &[]);
        for (key, descending) in keys.iter().flat_map(|key| [(key, false), (key, true)]) {
            for limit in [1, 15] {
                let sort = Sort { key: key.clone(), descending };
                let page = Page { offset: 0, limit: Some(limit) };
                compare(&model, scope, &Search { sort, page, ..Search::default() }, &visible);
            }
        }
    }
}

#[test]
fn a_large_overlay_shows_only_what_is_in_the_scope_and_not_denied() {
    let (mut rng, mut model) = (Rng::new(8), Model::new());
    let [first, second] = ["first", "second"].map(|name| {
        model.grow(&mut rng, 30);
        model.add_wide_folder(&mut rng, name, 5000)
    });
    let pattern = Pattern::literal(Anchor::Edge, "second", Anchor::Edge);
    let rule = PathRule { field: Field::Name, pattern, written: "second".to_owned() };
    for denied in [vec![], vec![rule]] {
        let page = Page { offset: 0, limit: Some(0) };
        let search = Search { denied, page, ..Search::default() };
        for scope in [model.index.root(), &first, &second, &model.some_folder(&mut rng)] {
            compare(&model, scope, &search, &model.visible(scope, &search.denied));
        }
    }
}
