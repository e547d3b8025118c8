//! Parses a chunk with rable, and keeps only what the walk needs of its tree.

use std::rc::Rc;

use rable::{ListOperator, NodeKind};

use crate::outline::{Chunk, Text};
use crate::places::Spelling;
use crate::{Problem, Result};

/// Words are still source text, with their quotes.
pub(crate) enum Node {
    /// With the place of each word, where that is wanted and known.
    Simple(Vec<String>, Vec<Spelling>),
    Redirected(Box<Node>, Vec<Redirection>),
    Pipeline(Vec<Node>),
    List(Vec<(Node, Then)>),
    Not(Box<Node>),
    Group(Box<Node>),
    Subshell(Box<Node>),
    /// An `if` or `case`: the test, and then any one of the arms.
    Branches(Box<Node>, Vec<Node>),
    While(Box<Node>, Box<Node>),
    For(String, Vec<String>, Box<Node>),
    Function(String, Rc<Node>),
}

/// When the next item of a list runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Then {
    Always,
    And,
    Or,
}

pub(crate) struct Redirection {
    pub(crate) operator: String,
    pub(crate) descriptor: Option<u32>,
    pub(crate) target: Target,
}

pub(crate) enum Target {
    Word(String),
    Document { body: String, expands: bool },
}

/// `script` is the source that the chunk was cut from, and its place in the line.
pub(crate) fn parse(chunk: &Chunk, script: Option<(&str, Spelling)>) -> Result<Node> {
    let nodes = rable::parse(&chunk.skeleton, false).map_err(|_| Problem::Syntax)?;
    Builder(&chunk.texts, script).list(nodes)
}

struct Builder<'a>(&'a [Text<'a>], Option<(&'a str, Spelling)>);

impl Builder<'_> {
    fn node(&self, node: rable::Node) -> Result<Node> {
        let boxed = |node: Box<rable::Node>| self.node(*node).map(Box::new);
        let nothing = || Node::List(Vec::new());
        let (node, redirects) = match node.kind {
            NodeKind::Command { words, redirects, .. } => {
                (Node::Simple(self.words(&words), self.spellings(&words).unwrap_or_default()), redirects)
            }
            NodeKind::List { .. } => return self.list(vec![node]),
            NodeKind::Pipeline { commands, .. } => {
                let stages = commands.into_iter().filter(|stage| !matches!(stage.kind, NodeKind::Redirect { .. }));
                return Ok(Node::Pipeline(stages.map(|stage| self.node(stage)).collect::<Result<_>>()?));
            }
            NodeKind::Negation { pipeline } => return Ok(Node::Not(boxed(pipeline)?)),
            NodeKind::Time { pipeline, .. } => return self.node(*pipeline),
            NodeKind::Coproc { command, .. } => return Ok(Node::Subshell(boxed(command)?)),
            NodeKind::Function { name, body } => {
                return Ok(Node::Function(self.word(&name), Rc::new(self.node(*body)?)));
            }
            NodeKind::Subshell { body, redirects } => (Node::Subshell(boxed(body)?), redirects),
            NodeKind::BraceGroup { body, redirects } => (Node::Group(boxed(body)?), redirects),
            NodeKind::If { condition, then_body, else_body, redirects } => {
                let otherwise = else_body.map_or(Ok(nothing()), |body| self.node(*body))?;
                (Node::Branches(boxed(condition)?, vec![self.node(*then_body)?, otherwise]), redirects)
            }
            NodeKind::Case { word, patterns, redirects } => {
                let (mut test, mut arms) = (vec![":".into()], Vec::new());
                test.extend(self.words(&[*word]));
                for arm in patterns {
                    test.extend(self.words(&arm.patterns));
                    arms.push(arm.body.map_or(Ok(nothing()), |body| self.node(body))?);
                }
                if test.last().is_none_or(|pattern| pattern != "*") {
                    arms.push(nothing());
                }
                (Node::Branches(Box::new(Node::Simple(test, Vec::new())), arms), redirects)
            }
            NodeKind::While { condition, body, redirects } | NodeKind::Until { condition, body, redirects } => {
                (Node::While(boxed(condition)?, boxed(body)?), redirects)
            }
            NodeKind::For { var, words, body, redirects } | NodeKind::Select { var, words, body, redirects } => {
                (Node::For(self.word(&var), self.words(&words.unwrap_or_default()), boxed(body)?), redirects)
            }
            NodeKind::Empty | NodeKind::Comment { .. } => return Ok(nothing()),
            _ => return Err(Problem::Syntax),
        };
        if redirects.is_empty() {
            return Ok(node);
        }
        let redirections = redirects.into_iter().map(|redirect| self.redirection(redirect)).collect::<Result<_>>()?;
        Ok(Node::Redirected(Box::new(node), redirections))
    }

    /// Flattens rable's lists, which nest once for each item.
    fn list(&self, nodes: Vec<rable::Node>) -> Result<Node> {
        let mut items: Vec<(Node, Then)> = Vec::new();
        let mut pending: Vec<_> = nodes.into_iter().rev().map(|node| (node, None)).collect();
        while let Some((node, operator)) = pending.pop() {
            if let NodeKind::List { items } = node.kind {
                pending.extend(items.into_iter().rev().map(|item| (item.command, item.operator.or(operator))));
                continue;
            }

            let then = match operator {
                Some(ListOperator::And) => Then::And,
                Some(ListOperator::Or) => Then::Or,
                _ => Then::Always,
            };
            items.push((self.node(node)?, then));
            if operator == Some(ListOperator::Background) {
                let earlier = &items[..items.len() - 1];
                let chain = earlier.iter().rposition(|(_, then)| *then == Then::Always).map_or(0, |before| before + 1);
                let job = Node::List(items.split_off(chain));
                items.push((Node::Subshell(Box::new(job)), Then::Always));
            }
        }
        Ok(Node::List(items))
    }

    fn redirection(&self, node: rable::Node) -> Result<Redirection> {
        let NodeKind::Redirect { op, target, fd, .. } = node.kind else { return Err(Problem::Syntax) };
        let NodeKind::Word { value, .. } = target.kind else { return Err(Problem::Syntax) };
        let target = match self.text(&value) {
            Some(Text::Document { body, expands, strips_tabs }) => {
                let lines = body.split_inclusive('\n');
                let body =
                    if strips_tabs { lines.map(|line| line.trim_start_matches('\t')).collect() } else { body.into() };
                Target::Document { body, expands }
            }
            Some(Text::Word(word)) => Target::Word(word.into()),
            // rable takes any token for the target, an operator too.
            None if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !value.is_empty() => Target::Word(value),
            None => return Err(Problem::Syntax),
        };
        Ok(Redirection { operator: op, descriptor: fd.try_into().ok(), target })
    }

    fn words(&self, nodes: &[rable::Node]) -> Vec<String> {
        let values = nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Word { value, .. } => Some(self.word(value)),
            _ => None,
        });
        values.collect()
    }

    fn spellings(&self, nodes: &[rable::Node]) -> Option<Vec<Spelling>> {
        let (source, place) = self.1?;
        let spelling = |node: &rable::Node| {
            let NodeKind::Word { value, .. } = &node.kind else { return None };
            let Text::Word(word) = self.text(value)? else { return None };
            let start = word.as_ptr().addr().checked_sub(source.as_ptr().addr()).filter(|at| *at < source.len())?;
            Some(Spelling { start: place.start + start, end: place.start + start + word.len(), ..place })
        };
        nodes.iter().map(spelling).collect()
    }

    fn word(&self, token: &str) -> String {
        match self.text(token) {
            Some(Text::Word(word)) => word.into(),
            _ => token.into(),
        }
    }

    fn text(&self, token: &str) -> Option<Text<'_>> {
        self.0.get(token.strip_prefix('_')?.parse::<usize>().ok()?).copied()
    }
}
