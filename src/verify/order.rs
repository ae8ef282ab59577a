//! The one order in which facts are checked, refreshed and imported: each after its inputs.

use std::hash::Hash;

use foldhash::HashSet;

use crate::Result;

/// `roots` and all that they depend on, each once, in time linear in the links. In a cycle, the
/// one that is met first comes last.
pub fn inputs_first<T: Copy + Eq + Hash>(
    roots: impl IntoIterator<Item = T>,
    mut inputs_of: impl FnMut(T) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    // A stack of our own, since a chain of inputs may be longer than the thread's.
    let (mut order, mut met, mut waiting) = (Vec::new(), HashSet::default(), Vec::new());
    for root in roots {
        waiting.push((root, false));
        while let Some((item, has_inputs)) = waiting.pop() {
            if has_inputs {
                order.push(item);
            } else if met.insert(item) {
                waiting.push((item, true));
                waiting.extend(
                    inputs_of(item)?
                        .into_iter()
                        .rev()
                        .map(|input| (input, false)),
                );
            }
        }
    }
    Ok(order)
}

#[test]
fn each_comes_once_and_after_its_inputs() {
    let links: [&[usize]; 6] = [&[1, 2], &[2, 3], &[3], &[], &[5], &[4, 0]];
    let order =
        |roots: &[usize]| inputs_first(roots.iter().copied(), |at| Ok(links[at].to_vec())).unwrap();
    assert_eq!(order(&[0, 1]), [3, 2, 1, 0]);
    assert_eq!(order(&[2, 4]), [3, 2, 1, 0, 5, 4]);
    let chain = inputs_first([1_000_000], |at: u32| Ok(Vec::from_iter(at.checked_sub(1)))).unwrap();
    assert!(chain.is_sorted() && chain.len() == 1_000_001);
}
