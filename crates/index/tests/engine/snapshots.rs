//! Snapshot files that are damaged, or come from another release.

use everfind_index::{Index, ROOT, Snapshot, SnapshotError, Subtree, evaluate};
use everfind_query::CancelToken;

use crate::model::{Model, Rng};

fn snapshot_bytes() -> Vec<u8> {
    let mut model = Model::new();
    model.grow(&mut Rng::new(7), 300);
    let mut bytes = Vec::new();
    model.index.write(b"label", &mut bytes).unwrap();
    bytes
}

#[test]
fn a_cut_or_altered_snapshot_is_refused() {
    let bytes = snapshot_bytes();
    assert_eq!(Snapshot::from_bytes(&bytes).unwrap().label(), b"label");
    for at in (0..bytes.len()).step_by(97) {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        assert!(Snapshot::from_bytes(&altered).is_err(), "byte {at} flipped");
        assert!(Snapshot::from_bytes(&bytes[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn a_later_format_is_told_from_damage() {
    let mut bytes = snapshot_bytes();
    bytes[8] = 200;
    assert!(matches!(Snapshot::from_bytes(&bytes), Err(SnapshotError::UnknownVersion(200))));
}

#[test]
fn wrong_offsets_under_a_right_checksum_are_refused_or_harmless() {
    let (bytes, mut rng) = (snapshot_bytes(), Rng::new(3));
    let (mut refused, mut searched) = (0, 0);
    for _ in 0..600 {
        let mut altered = bytes.clone();
        let body = altered.len() - 4;
        altered[rng.below(body)] = rng.below(256) as u8;
        let checksum = crc32fast::hash(&altered[..body]);
        altered[body..].copy_from_slice(&checksum.to_le_bytes());
        let Ok(snapshot) = Snapshot::from_bytes(&altered) else {
            refused += 1;
            continue;
        };
        let index = Index::from_snapshot(Model::new().index.root().clone(), snapshot);
        let source = Subtree { index: &index, folder: ROOT, scope: index.root() };
        evaluate(&rng.search(), &[source], &CancelToken::default(), &mut Vec::new()).unwrap();
        searched += 1;
    }
    assert!(refused > 100 && searched > 100, "{refused} refused, {searched} searched");
}
