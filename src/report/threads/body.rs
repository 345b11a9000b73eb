//! What a comment says in its own words: not what it quotes, folds away or wears as a badge.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::finding::Severity;
use crate::text::{self, pattern};

/// A severity that opens a line, and is set off from the rest: `nit:`, `[P1]`, `issue (blocking):`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[^\w`]*?(?:\[([\w ]{2,20})\]:?|(?:\w+ \()?([\w -]{2,20})\)?(?::| [-–—] | \|))\s*")
});
/// What bots call a kind of remark, on a line of its own.
static KIND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:(?:potential|possible) \w+|(?:refactor )?suggestion|verification agent|\[!\w+\])?\W*$",
    )
});

#[derive(Default)]
pub struct Body {
    pub severity: Option<Severity>,
    pub title: Option<String>,
    /// The last one, if it has several.
    pub suggestion: Option<String>,
}

/// From a text that says nothing else.
fn rating(text: &str) -> Option<Severity> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| {
        !matches!(
            word.to_lowercase().as_str(),
            "" | "severity" | "priority" | "badge" | "risk" | "security"
        )
    });
    Severity::from_word(&Vec::from_iter(words).join(" "))
}

impl Body {
    pub fn of(markdown: &str) -> Self {
        let (mut body, mut line) = (Self::default(), String::new());
        let (mut quotes, mut folds, mut image, mut is_code) = (Vec::new(), 0usize, None, None);
        for event in Parser::new_ext(markdown, Options::ENABLE_GFM | Options::ENABLE_TABLES) {
            // An alert is written as a quote, and is none.
            let is_quoted = quotes.last() == Some(&true);
            match event {
                Event::Start(Tag::BlockQuote(alert)) => quotes.push(is_quoted || alert.is_none()),
                Event::End(TagEnd::BlockQuote(_)) => drop(quotes.pop()),
                _ if is_quoted => {}
                Event::Start(Tag::CodeBlock(kind)) => {
                    let is_suggestion =
                        matches!(kind, CodeBlockKind::Fenced(it) if it.starts_with("suggestion"));
                    is_code = Some(is_suggestion);
                    body.suggestion = is_suggestion.then(String::new).or(body.suggestion);
                }
                Event::End(TagEnd::CodeBlock) => is_code = None,
                Event::Text(code) if let Some(is_suggestion) = is_code => {
                    body.suggestion.iter_mut().filter(|_| is_suggestion).for_each(|it| *it += &code)
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    folds += html.matches("<details").count();
                    let hidden =
                        html.split_once("<!--").and_then(|(_, rest)| rest.split("-->").next());
                    let alt =
                        html.split_once(" alt=\"").and_then(|(_, rest)| rest.split('"').next());
                    body.rate(hidden.or(alt).filter(|_| folds == 0).and_then(rating));
                    folds = folds.saturating_sub(html.matches("</details").count());
                }
                _ if folds > 0 => {}
                Event::Start(Tag::Image { .. }) => image = Some(line.len()),
                Event::End(TagEnd::Image) => {
                    let alt = image.take().and_then(|from| line.get(from..)).unwrap_or_default();
                    body.rate(rating(alt));
                    line.truncate(line.len() - alt.len());
                }
                Event::Text(text) => line += &text,
                Event::Code(code) => line.extend(["`", &code, "`"]),
                Event::SoftBreak
                | Event::HardBreak
                | Event::End(
                    TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell,
                ) => body.add_line(&std::mem::take(&mut line)),
                _ => {}
            }
        }
        body
    }

    fn rate(&mut self, severity: Option<Severity>) {
        self.severity = self.severity.or(severity);
    }

    fn add_line(&mut self, line: &str) {
        let opening = OPENING.captures(line).and_then(|found| {
            Some((rating(found.get(1).or(found.get(2))?.as_str())?, found.get_match().end()))
        });
        let is_brief = |part: &str| part.split_whitespace().count() <= 5;
        let is_badges = line.contains(" | ") && line.split(" | ").all(is_brief);
        let badge = line.split(" | ").find_map(rating);
        if badge.is_some() && (is_badges || opening.is_none() && rating(line).is_some()) {
            return self.rate(badge);
        }
        let first = line.split(" | ").next().filter(|_| is_badges);
        if self.title.is_some() || KIND.is_match(first.unwrap_or(line)) {
            return;
        }
        self.rate(opening.map(|(severity, _)| severity));
        let is_picture = |c: char| {
            c.is_whitespace() || matches!(c, '\u{2600}'..='\u{2BFF}' | '\u{FE0F}' | '\u{1F300}'..)
        };
        let words =
            line[opening.map_or(0, |(_, end)| end)..].trim_start_matches(is_picture).trim_end();
        self.title = Some(text::shorten(words, 200)).filter(|title| !title.is_empty());
    }
}
