//! A model's nodes in the order of an outline, and which of them are folded or hidden.

use std::ops::Range;

use proscenium::asset::Model;

/// A larger tree starts with all but its roots folded.
const MOST_UNFOLDED: usize = 40;

pub struct Row {
    pub node: usize,
    pub depth: usize,
    /// The row after its last descendant.
    pub end: usize,
    /// Its parts in the shown scene.
    pub parts: Vec<usize>,
    pub is_folded: bool,
    pub is_hidden: bool,
}

pub struct Tree {
    pub rows: Vec<Row>,
}

impl Tree {
    pub fn new(model: &Model) -> Self {
        let nodes = model.skeleton.nodes();
        let (mut children, mut stack) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate().rev() {
            match node.parent {
                Some(parent) => children[parent].push(index),
                None => stack.push((index, 0)),
            }
        }
        let (mut parts, mut is_used) = (vec![Vec::new(); nodes.len()], vec![false; nodes.len()]);
        model.parts().iter().enumerate().for_each(|(index, part)| parts[part.node].push(index));
        model.scenes.iter().flat_map(|scene| &scene.parts).for_each(|part| is_used[part.node] = true);

        let (mut rows, mut open) = (Vec::<Row>::new(), Vec::<usize>::new());
        while let Some((node, depth)) = stack.pop() {
            open.truncate(depth);
            open.push(rows.len());
            let (is_folded, is_hidden) = (depth > 0 && nodes.len() > MOST_UNFOLDED, nodes[node].is_hidden);
            rows.push(Row { node, depth, end: 0, parts: std::mem::take(&mut parts[node]), is_folded, is_hidden });
            stack.extend(children[node].iter().map(|&child| (child, depth + 1)));
            let (end, closed) = (rows.len(), stack.last().map_or(0, |&(_, next)| next).min(open.len()));
            open[closed..].iter().for_each(|&row| rows[row].end = end);
            // A root that only other scenes show is left out.
            let whole = if closed == 0 { &rows[open[0]..] } else { &[] };
            if whole.iter().any(|row| is_used[row.node]) && whole.iter().all(|row| row.parts.is_empty()) {
                rows.truncate(open[0]);
            }
        }
        Self { rows }
    }

    /// A row and its descendants.
    pub fn branch(&self, row: usize) -> Range<usize> {
        row..self.rows[row].end
    }

    pub fn parts_in(&self, rows: Range<usize>) -> impl Iterator<Item = usize> {
        self.rows[rows].iter().flat_map(|row| row.parts.iter().copied())
    }

    /// The rows that are not inside a folded one.
    pub fn listed(&self) -> impl Iterator<Item = usize> {
        let next = |&row: &usize| self.rows.get(row).map(|own| if own.is_folded { own.end } else { row + 1 });
        std::iter::successors(Some(0), next).take_while(|&row| row < self.rows.len())
    }

    pub fn unfold_to(&mut self, row: usize) {
        self.rows[..row].iter_mut().filter(|above| above.end > row).for_each(|above| above.is_folded = false);
    }

    /// Each part of a branch, and whether neither its node nor an ancestor is hidden.
    pub fn shown_parts(&self, branch: Range<usize>) -> Vec<(usize, bool)> {
        let (mut hidden_until, mut shown) = (0, Vec::new());
        for (index, row) in self.rows[..branch.end].iter().enumerate() {
            hidden_until = hidden_until.max(if row.is_hidden { row.end } else { 0 });
            shown.extend(
                row.parts.iter().filter(|_| branch.contains(&index)).map(|&part| (part, index >= hidden_until)),
            );
        }
        shown
    }
}
