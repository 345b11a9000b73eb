//! Sorting things into the groups that their links make.

use std::collections::HashMap;
use std::hash::Hash;

/// The indexes of things that share a link, directly or through others. Each group is in order, and
/// stands where its first member does.
pub fn linked_groups<Link: Eq + Hash>(links: &[Vec<Link>]) -> Vec<Vec<usize>> {
    let mut holders = HashMap::<_, Vec<_>>::new();
    for (index, own) in links.iter().enumerate() {
        own.iter().for_each(|link| holders.entry(link).or_default().push(index));
    }
    let (mut is_placed, mut groups) = (vec![false; links.len()], Vec::new());
    for first in 0..links.len() {
        let (mut group, mut reached) = (Vec::new(), vec![first]);
        while let Some(index) = reached.pop() {
            if !std::mem::replace(&mut is_placed[index], true) {
                group.push(index);
                reached
                    .extend(links[index].iter().filter_map(|link| holders.remove(link)).flatten());
            }
        }
        group.sort_unstable();
        groups.extend(Some(group).filter(|group| !group.is_empty()));
    }
    groups
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_may_lead_through_a_later_member() {
        let links = [vec!['a'], vec![], vec!['b'], vec!['b', 'a']];
        assert_eq!(super::linked_groups(&links), [vec![0, 2, 3], vec![1]]);
    }
}
