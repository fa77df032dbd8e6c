//! OSC address patterns, over names in any script and letter case.

use crate::engine::catalog::Wanted;
use crate::name;

const MOST_STEPS: usize = 63;
const LONGEST: usize = 512;

enum Token {
    Letter(char),
    /// `?`
    Any,
    /// `*`
    Run,
    /// `[a-z]` or `[!a-z]`
    Set {
        ranges: Vec<[char; 2]>,
        is_negated: bool,
    },
    /// `{one,other}`
    Either(Vec<String>),
}

/// What one level of an address must be.
enum Step {
    Name(String),
    AnyName,
    Shape(Vec<Token>),
    /// OSC 1.1's `//`: any number of levels.
    Descent,
}

pub struct Pattern(Vec<Step>);

pub fn is_pattern(address: &str) -> bool {
    address.contains(['*', '?', '[', '{']) || address.contains("//")
}

fn parse_set(inside: &str) -> Token {
    let listed = inside.strip_prefix('!');
    let letters: Vec<char> = listed.unwrap_or(inside).chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), &letters[..]);
    while let Some((first, after)) = rest.split_first() {
        let (last, after) = if let ['-', last, after @ ..] = after { (last, after) } else { (first, after) };
        ranges.push([*first.min(last), *first.max(last)]);
        rest = after;
    }
    Token::Set { ranges, is_negated: listed.is_some() }
}

impl Step {
    fn parse(mut text: &str) -> Option<Self> {
        match text {
            "" => return Some(Self::Descent),
            "*" => return Some(Self::AnyName),
            _ if !is_pattern(text) => return Some(Self::Name(text.into())),
            _ => {}
        }
        let mut tokens = Vec::new();
        while let Some(first) = text.chars().next() {
            let rest = &text[first.len_utf8()..];
            let (token, rest) = match first {
                '?' => (Token::Any, rest),
                '*' => (Token::Run, rest),
                '[' => rest.split_once(']').map(|(inside, rest)| (parse_set(inside), rest))?,
                '{' => {
                    let (inside, rest) = rest.split_once('}')?;
                    (Token::Either(inside.split(',').map(Into::into).collect()), rest)
                }
                letter => (Token::Letter(letter), rest),
            };
            tokens.push(token);
            text = rest;
        }
        Some(Self::Shape(tokens))
    }

    fn fits(&self, name: &str) -> bool {
        let tokens = match self {
            Self::Name(own) => return own == name,
            Self::AnyName | Self::Descent => return true,
            Self::Shape(tokens) => tokens,
        };
        // Every way is followed at once, so that no pattern takes exponential time.
        let (mut ends, mut next) = (vec![0], Vec::new());
        for token in tokens {
            for (end, rest) in ends.iter().map(|end| (*end, &name[*end..])) {
                let past = |fits: &dyn Fn(char) -> bool| {
                    rest.chars().next().filter(|c| fits(*c)).map(|c| end + c.len_utf8())
                };
                match token {
                    Token::Letter(letter) => next.extend(past(&|c| c == *letter)),
                    Token::Any => next.extend(past(&|_| true)),
                    Token::Set { ranges, is_negated } => next.extend(past(&|c| {
                        ranges.iter().any(|[first, last]| (*first..=*last).contains(&c)) != *is_negated
                    })),
                    Token::Either(words) => {
                        next.extend(
                            words.iter().filter(|word| rest.starts_with(*word)).map(|word| end + word.len()),
                        );
                    }
                    Token::Run => {
                        next.extend((end..=name.len()).filter(|at| name.is_char_boundary(*at)));
                        break;
                    }
                }
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut ends, &mut next);
            next.clear();
        }
        ends.last() == Some(&name.len())
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let folded = name::fold(text.trim());
        let levels = folded.trim_prefix('/').trim_end_matches('/').split('/');
        if text.len() > LONGEST || levels.clone().count() > MOST_STEPS {
            return Err(format!("a pattern has at most {LONGEST} characters and {MOST_STEPS} levels"));
        }
        let steps = levels.map(Step::parse).collect::<Option<_>>();
        steps.map(Self).ok_or_else(|| "a bracket of this pattern is not closed".into())
    }

    /// `address` and all that is under it.
    pub fn under(address: &str) -> Self {
        let levels = address.split('/').filter(|level| !level.is_empty()).take(MOST_STEPS - 1);
        Self(levels.map(|level| Step::Name(name::fold(level).into())).chain([Step::Descent]).collect())
    }

    /// Whether an address that it matches can end in `word`.
    pub fn may_end_in(&self, word: &str) -> bool {
        self.0.last().is_some_and(|step| step.fits(word))
    }

    /// A bit for each step that can come next after `address`, and one more for the pattern's end.
    fn follow(&self, address: &str) -> u64 {
        let steps = || self.0.iter().enumerate().map(|(index, step)| (1u64 << index, step));
        let descend = |open: u64| {
            let descents = steps().filter(|(_, step)| matches!(step, Step::Descent));
            descents.fold(open, |open, (bit, _)| open | (open & bit) << 1)
        };
        address.split('/').skip(1).fold(descend(1), |open, level| {
            let level = name::fold(level);
            let taken = steps().filter(|(bit, step)| open & bit != 0 && step.fits(&level));
            descend(taken.fold(0, |next, (bit, step)| next | bit << u8::from(!matches!(step, Step::Descent))))
        })
    }
}

impl Wanted for Pattern {
    fn may_be_under(&self, address: &str) -> bool {
        self.follow(address) != 0
    }

    fn includes(&self, address: &str) -> bool {
        self.follow(address) >> self.0.len() != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_the_specification_says() {
        let cases = [
            ("/a/*", "/a/bc", true),
            ("/a/*", "/a/b/c", false),
            ("/a/*", "/a", false),
            ("/?b", "/éb", true),
            ("/?b", "/b", false),
            ("/*ab", "/aabab", true),
            ("/s[1-3]", "/s2", true),
            ("/s[!1-3]", "/s2", false),
            ("/s[!1-3]", "/s4", true),
            ("/s[a-]", "/s-", true),
            ("/s[a!]", "/s!", true),
            ("/{a,ab}c", "/abc", true),
            ("/{a,ab}c", "/bc", false),
            ("/CAF?/x", "/Café/X", true),
            ("//opacity", "/scene/a/b/opacity", true),
            ("//opacity", "/opacity", true),
            ("/scene//opacity", "/show/a/opacity", false),
        ];
        for (pattern, address, matches) in cases {
            assert_eq!(Pattern::parse(pattern).unwrap().includes(address), matches, "{pattern} {address}");
        }
        assert!(Pattern::parse("/a[b").is_err() && Pattern::parse("/{a/b}").is_err());
        assert!(
            !Pattern::parse(&format!("/{}b", "*a".repeat(200)))
                .unwrap()
                .includes(&format!("/{}", "a".repeat(300)))
        );
    }

    /// The meaning of `*` and `?`, by trying every way.
    fn globs(pattern: &[u8], name: &[u8]) -> bool {
        match (pattern, name) {
            ([b'*', rest @ ..], _) => (0..=name.len()).any(|skip| globs(rest, &name[skip..])),
            ([own, rest @ ..], [letter, after @ ..]) => (*own == b'?' || own == letter) && globs(rest, after),
            _ => pattern.is_empty() && name.is_empty(),
        }
    }

    #[test]
    fn random_patterns_agree_with_trying_every_way() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |letters: &[u8]| -> String {
            (0..random.usize(1..7)).map(|_| char::from(letters[random.usize(..letters.len())])).collect()
        };
        for _ in 0..5000 {
            let (pattern, name) = (word(b"ab*?"), word(b"ab"));
            let matches = Pattern::parse(&format!("/{pattern}")).unwrap().includes(&format!("/{name}"));
            assert_eq!(matches, globs(pattern.as_bytes(), name.as_bytes()), "{pattern} {name}");
        }
    }
}
