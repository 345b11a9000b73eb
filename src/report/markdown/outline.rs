//! Walking the tree from the top, to tell what may be a finding from what stands over some.

use std::collections::HashMap;

use super::blocks::{self, Block};
use super::entry::{Context, Entry};
use super::field::Field;
use super::role::Zone;
use super::tree::{self, Evidence, Form, Node, Shape};
use super::{all_clear, places};
use crate::report::words::{self, Meaning, TICKS};

/// What may be a finding, with all that speaks for it.
pub struct Candidate {
    pub entry: Entry,
    pub shape: Shape,
    pub evidence: Evidence,
    pub part: Part,
}

/// Where a candidate stands.
#[derive(Debug, Clone, Default)]
pub struct Part {
    pub zone: Zone,
    /// The form of the heading that announces findings here.
    pub announced: Option<Form>,
    /// That heading, or one above it, names them and says nothing else.
    pub is_plainly_announced: bool,
    /// Where its heading is, which those of one list or table share.
    pub start: usize,
    pub context: Context,
}

#[derive(Default)]
pub struct Outline {
    pub candidates: Vec<Candidate>,
    /// Where parts start that announce findings, and in which none could be made out.
    pub unread: Vec<usize>,
    /// The form and the number of the last finding.
    last: Option<(Form, u32)>,
    is_in_fence: bool,
}

impl Outline {
    pub fn of(source: &str, blocks: &[Block]) -> Self {
        let mut outline = Self::default();
        outline.enter(&tree::document(source, blocks), &Part::default(), true);
        let entries = outline.candidates.iter_mut().map(|candidate| &mut candidate.entry);
        entries.filter(|entry| !entry.is_row).for_each(|entry| entry.find_marks(source));
        outline
    }

    fn add(&mut self, node: &Node<'_>, least: Evidence, part: &Part) {
        let (mut entry, mut part, shape) = (node.opening.clone(), part.clone(), node.shape);
        entry.add_blocks(node.body);
        entry.set_context(&part.context);
        let is_placed = entry.is_placed();
        let is_told = is_placed && !node.is_heading();
        let evidence = node.evidence.max(if is_told { Evidence::Told } else { least });
        let says_none = all_clear::says_none(node.head) && node.body.is_empty();
        if says_none && evidence < Evidence::Marked || is_count(&entry) {
            return;
        }
        // A tick before a plain remark approves of the code, and settles no finding.
        let is_finding = node.evidence == Evidence::Marked || part.context.level.is_some();
        let is_ticked = node.head.starts_with(TICKS) && !is_finding;
        let label = node.head.split_once([':', '：']).map_or("", |(label, _)| label);
        let is_praise = words::is(label, Meaning::Praise)
            || entry.is_row && node.role.zone == Zone::Praise
            || is_ticked && !(part.announced.is_some() && is_placed);
        part.zone = if is_praise { Zone::Praise } else { part.zone };
        if evidence >= Evidence::Told || part.announced.is_some() {
            self.last = number(node).map(|number| (shape.form, number));
        }
        // A column of findings announces its rows.
        part.announced =
            part.announced.or((entry.is_row && node.role.announces).then_some(Form::Row));
        self.candidates.push(Candidate { entry, shape, evidence, part });
    }

    fn visit(&mut self, node: &Node<'_>, part: &Part, in_series: bool, is_title: bool) {
        let counts_on =
            number(node).is_some_and(|it| self.last == Some((node.shape.form, it.wrapping_sub(1))));
        // At the top, numbers count the chapters of the document as well.
        let in_series = in_series
            || counts_on && (part.announced.is_some() || node.shape.form > Form::Heading(2));
        let told =
            node.children.iter().filter(|it| it.evidence >= Evidence::Told || it.is_heading());
        let has_parts = is_title
            && node.own.id().is_none()
            && (node.own.own_level().is_none() || told.filter(|it| !it.is_field()).count() > 1);
        let holds_findings = has_parts || node.holds_findings(in_series && node.shape.is_numbered);
        if !holds_findings && is_one(node, part, in_series) {
            return self.add(node, if in_series { Evidence::Told } else { Evidence::None }, part);
        }
        let before = self.candidates.len();
        self.enter(node, part, is_title);
        // A numbered heading may be a finding that nothing marks.
        let is_plain = |it: &Candidate| it.evidence < Evidence::Told && it.part.announced.is_none();
        let is_leaf = !node.body.is_empty() && !node.children.iter().any(Node::is_heading);
        let is_numbered = node.is_heading() && node.shape.is_numbered && !node.role.heads_a_part();
        if is_leaf && is_numbered && self.candidates[before..].iter().all(is_plain) {
            self.candidates.truncate(before);
            self.add(node, Evidence::Titled, part);
        }
    }

    /// Reads what is under a node, in the light of what the node says.
    fn enter(&mut self, node: &Node<'_>, outer: &Part, is_title: bool) {
        let (mut part, before) = (inner_part(node, outer, is_title), self.candidates.len());
        let level = part.context.level;
        // How many more of each shape are findings than are not.
        let mut leads = HashMap::<Shape, (bool, isize)>::new();
        for child in node.children.iter().filter(|it| it.role.own_words > 0 || it.role.is_topic) {
            let (any, lead) = leads.entry(child.shape).or_default();
            let is_told = child.evidence >= Evidence::Told && !child.holds_findings(false);
            (*any, *lead) = (*any || is_told, *lead + if is_told { 1 } else { -1 });
        }
        let is_document = node.shape.form == Form::Heading(0);
        let first = node.children.iter().position(Node::is_heading).filter(|_| is_document);
        for (number, child) in node.children.iter().enumerate() {
            let (Shape { form, is_numbered, is_bold }, role) = (child.shape, &child.role);
            let is_low = form > Form::Heading(2);
            let is_alike = is_numbered
                || is_bold && form == Form::Item
                || is_low && child.is_heading() && !role.heads_a_part() && !role.is_topic;
            let (any, lead) = leads.get(&child.shape).copied().unwrap_or_default();
            let (is_top, is_last) = (form == Form::Heading(1), number + 1 == node.children.len());
            // A title that announces findings heads them, if nothing else does.
            let is_whole = is_top && is_last && child.children.iter().any(Node::is_heading);
            let may_be_title = is_whole || !role.announces && (is_top || is_last);
            let is_title = may_be_title && first == Some(number);
            // A severity with nothing under it holds for what follows at its own level.
            if child.is_heading() && role.is_plain_part() {
                part.context.level = role.level.filter(|_| child.body.is_empty()).or(level);
            }
            self.visit(child, &part, is_alike && any && lead + isize::from(is_low) > 0, is_title);
        }
        let own = node.body.iter().take_while(|block| !matches!(block, Block::Heading(..)));
        if node.shape.form != Form::Caption {
            own.clone().for_each(|block| self.fenced(block, &part));
        }
        let is_due = node.role.announces && part.zone == Zone::Body && !is_title;
        if is_due && self.candidates.len() == before && !own.into_iter().all(all_clear::is_none) {
            self.unread.push(node.own.range.start);
        }
    }

    /// Agents put a review, or each finding, in a fence. Nothing is written back into one.
    fn fenced(&mut self, block: &Block, part: &Part) {
        let Block::Code { language, text, start } = block else { return };
        if self.is_in_fence || !["", "text", "markdown", "md"].contains(&&**language) {
            return;
        }
        let mut inner = Self { is_in_fence: true, ..Self::default() };
        inner.enter(&tree::document(text, &blocks::parse(text).unwrap_or_default()), part, true);
        inner.candidates.retain(|it| it.entry.level().is_some() && it.entry.is_placed());
        for it in &mut inner.candidates {
            (it.entry.range, it.entry.marks, it.part.start) = (*start..*start, Vec::new(), *start);
        }
        self.candidates.extend(inner.candidates);
    }
}

/// Whether it is one finding, given that it holds none that are marked. `in_series` if its like are.
fn is_one(node: &Node<'_>, part: &Part, in_series: bool) -> bool {
    let Node { role, own, shape, children, .. } = node;
    let items = Vec::from_iter(children.iter().filter(|it| it.shape.form == Form::Item));
    let is_short = words::length(&own.title.rest) <= 3 || role.is_topic;
    let stands_alone =
        |it: &&Node<'_>| it.evidence >= Evidence::Told || it.shape.is_bold && !own.is_advised();
    let is_subject = is_short && items.len() > 1 && items.iter().all(stands_alone);
    let is_leaf = children.iter().all(|it| !it.is_heading() || it.is_field());
    let is_rating = own.title.rest.is_empty() || words::Rating::of(&own.title.rest).is_some();
    // Among findings, a sentence is one more, even with a word such as "grade" or "plan" in it.
    let is_sentence = part.announced.is_some() && role.own_words > 1 && !role.announces;
    // It weighs what is good in a subject against what is not.
    let weighs = children.iter().any(|it| it.role.zone == Zone::Praise)
        && children.iter().any(|it| it.role.names_findings && it.role.own_words == 0);
    match (shape.form, node.evidence) {
        (Form::Caption, _) => false,
        (_, evidence) if weighs && evidence < Evidence::Marked => false,
        (Form::Item, Evidence::None | Evidence::Titled) => {
            items.is_empty() || !role.is_plain_part() && !is_subject
        }
        (Form::Item | Form::Paragraph | Form::Labels | Form::Row, _) => true,
        _ if node.is_field() => false,
        _ if role.is_plain_part() => shape.is_numbered && own.is_labelled() && !is_rating,
        (_, Evidence::Marked) if is_leaf && items.is_empty() => true,
        (_, Evidence::Marked) => !role.heads_a_part() || own.is_labelled() || shape.is_numbered,
        _ if node.body.is_empty() || is_subject && node.body.len() == 1 => false,
        _ if in_series => !(is_subject && (role.is_topic || role.heads_a_part())),
        _ if !is_leaf || role.heads_a_part() && !is_sentence => false,
        (_, Evidence::Told) => !is_subject,
        _ if children.iter().any(|it| it.own.is_row && it.evidence >= Evidence::Told) => false,
        _ => {
            let is_titled = !is_short || shape.is_numbered && !role.is_topic && !is_subject;
            let is_prose = match &node.body[0] {
                Block::Text(first) => items.is_empty() && !all_clear::says_none(&first.text),
                first => matches!(first, Block::Code { .. }),
            };
            part.announced.is_some() && (is_titled || is_prose)
        }
    }
}

fn inner_part(node: &Node<'_>, outer: &Part, is_title: bool) -> Part {
    let (mut part, role) = (Part { start: node.own.range.start, ..outer.clone() }, &node.role);
    // A file that is named once holds for all that names none.
    let mut named = places::find(node.head, false);
    let has_own = |it: &Node<'_>| match it.shape.form {
        Form::Paragraph => it.own.has(Field::Location),
        _ => it.is_field() && Field::named(it.head) == Some(Field::Location),
    };
    if !node.children.iter().any(has_own) {
        named.extend(node.own.values(Field::Location).flat_map(|it| places::find(it, true)));
    }
    if let Some(file) = named.iter().max_by_key(|it| it.path.len())
        && named.iter().all(|it| it.file_name() == file.file_name())
    {
        part.context.file = Some(file.path.clone());
        part.context.lines = if is_title { Vec::new() } else { named[0].lines.clone() };
    }
    if is_title {
        return part;
    }
    let lines = places::lines_said(node.head).filter(|_| places::is_alone(node.head));
    part.context.lines = lines.map_or(part.context.lines, |(lines, _)| lines);
    part.context.is_under_file |= role.file.is_some();
    if role.zone > outer.zone {
        (part.zone, part.announced, part.is_plainly_announced) = (role.zone, None, false);
    } else if role.announces {
        part.announced = outer.announced.filter(|_| !node.is_heading()).or(Some(node.shape.form));
        part.is_plainly_announced |= role.own_words == 0 && role.names_findings;
        let leaves_summary =
            outer.zone == Zone::Summary && node.is_heading() && role.file.is_none();
        part.zone = if leaves_summary { Zone::Body } else { outer.zone };
    }
    let colour = node.own.title.colour.filter(|_| role.announces);
    part.context.level = role.level.or(outer.context.level).or(colour);
    part.context.status = role.status.or(outer.context.status);
    part
}

fn number(node: &Node<'_>) -> Option<u32> {
    node.own.title.number.as_ref()?.parse().ok()
}

/// "Low: 0", or "Critical: 2 findings".
fn is_count(entry: &Entry) -> bool {
    let text = entry.text();
    let noun = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let letters: usize = text.chars().filter(|c| c.is_alphabetic()).map(char::len_utf8).sum();
    let counts = noun != text && noun.split(' ').take(2).any(|it| words::is(it, Meaning::Findings));
    let is_bare = entry.id().is_none() && entry.places().is_empty();
    (counts || letters < 5) && (is_bare || entry.is_row && entry.title.id.is_some())
}
