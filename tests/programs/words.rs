//! Generic-heavy on purpose: its debug build is over 100,000 lines of IR.
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::io::BufRead;
use std::sync::mpsc;

fn tally<K: Ord + Hash + Clone + Debug>(keys: impl Iterator<Item = K>) -> String {
    let mut counts: HashMap<K, usize> = HashMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    let mut by_count: BTreeMap<usize, BTreeSet<K>> = BTreeMap::new();
    for (key, count) in counts {
        by_count.entry(count).or_default().insert(key);
    }
    let mut top: VecDeque<_> = by_count.into_iter().rev().take(3).collect();
    top.make_contiguous().sort();
    format!("{top:?}")
}

fn main() {
    let (send, receive) = mpsc::channel();
    let reader = std::thread::spawn(move || {
        for line in std::io::stdin().lock().lines().map_while(Result::ok) {
            send.send(line).unwrap();
        }
    });
    let lines: Vec<String> = receive.iter().collect();
    reader.join().unwrap();
    println!("{}", tally(lines.iter().flat_map(|line| line.split_whitespace())));
    println!("{}", tally(lines.iter().map(|line| line.len() as u128)));
}

/// `--cfg large` takes it past a million lines, for the benchmark.
#[cfg(large)]
#[no_mangle]
pub fn tally_arrays(bytes: &[u8]) -> String {
    macro_rules! each {
        ($($n:literal)*) => { [$(tally(bytes.iter().map(|&byte| [byte; $n]))),*].concat() };
    }
    each!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
}
