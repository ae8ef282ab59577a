//! Draws a message with its source line, through miette. Errors and findings look alike.

use std::fmt;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity,
    SourceCode, SourceSpan, SpanContents,
};

use crate::Error;
use crate::error::Excerpt;
use crate::text::visible;

#[derive(Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub excerpt: Option<Excerpt>,
    pub label: Option<String>,
}

impl From<&Error> for Diagnostic {
    fn from(error: &Error) -> Self {
        Self {
            severity: Severity::Error,
            message: error.message().to_owned(),
            help: crate::report::command::help(error.help()),
            excerpt: error.excerpt().cloned(),
            label: None,
        }
    }
}

/// Like [`visible`], but lines and tabs stay.
fn tamed(text: &str) -> String {
    let lines = text.split('\n').map(|line| {
        line.trim_end_matches('\r')
            .split('\t')
            .map(visible)
            .collect::<Vec<_>>()
            .join("\t")
    });
    lines.collect::<Vec<_>>().join("\n")
}

impl Diagnostic {
    pub fn render(mut self, color: bool) -> String {
        self.message = tamed(&self.message);
        self.help = self.help.as_deref().map(tamed);
        if let Some(Excerpt {
            name, text, span, ..
        }) = &mut self.excerpt
        {
            let [before, picked, after] =
                [&text[..span.start], &text[span.clone()], &text[span.end..]].map(tamed);
            *span = before.len()..before.len() + picked.len();
            // miette draws no caret at the very end of a text.
            *text = [before, picked, after, "\n".to_owned()].concat();
            *name = visible(name).into_owned();
        }
        let theme = if color {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        // A command that is wrapped cannot be pasted.
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .with_context_lines(0);
        let mut drawn = String::new();
        handler
            .render_report(&mut drawn, &self)
            .map_or_else(|_| format!("{}\n", self.message), |()| drawn)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.excerpt.as_ref()?.span.clone();
        Some(Box::new(std::iter::once(
            LabeledSpan::new_primary_with_span(self.label.clone(), span),
        )))
    }
}

/// An excerpt is already just the lines to show, so all of it is given, at its true line number.
impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = (
            self.first_line as usize - 1,
            self.text[..self.span.start].chars().count(),
        );
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            line,
            column,
            self.text.lines().count(),
        )))
    }
}
