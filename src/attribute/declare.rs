//! Declares a node type's attributes as one plain struct.

use super::{Schema, Value};

/// A struct whose fields are attributes.
pub trait Declared: Sized {
    const COUNT: usize;
    fn schema() -> Schema;
    /// Reads values laid out as `schema` lists them.
    fn read(values: &[Value]) -> Self;

    fn defaults() -> Self {
        super::Node::with_defaults(Self::schema()).read()
    }
}

/// Each field is `/// help`, then `name: Type = default` with an optional `, range`, then `;`.
macro_rules! attributes {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $(#[doc = $help:literal] $field:ident: $type:ty = $default:expr $(, $range:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $(#[doc = $help] pub $field: $type,)*
        }

        impl $crate::attribute::Declared for $name {
            const COUNT: usize = [$(stringify!($field)),*].len();

            fn schema() -> $crate::attribute::Schema {
                static SCHEMA: std::sync::LazyLock<$crate::attribute::Schema> = std::sync::LazyLock::new(|| {
                    [$($crate::attribute::Spec::new::<$type>(stringify!($field), $default, $help)$(.within($range))?),*]
                        .into()
                });
                SCHEMA.clone()
            }

            fn read(values: &[$crate::attribute::Value]) -> Self {
                let [$($field,)* ..] = values else { unreachable!("a node holds a value for each attribute") };
                Self { $($field: $crate::attribute::AttributeType::from_value($field),)* }
            }
        }
    };
}

/// Declares an enum whose variants are the words that an attribute accepts.
macro_rules! choices {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            /// How each is written.
            pub const WORDS: &[&str] = &[$($word),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(Self::WORDS[*self as usize])
            }
        }

        impl $crate::attribute::AttributeType for $name {
            const KIND: $crate::attribute::Kind = $crate::attribute::Kind::Choice(Self::WORDS);
            fn from_value(value: &$crate::attribute::Value) -> Self {
                Self::ALL[<i32 as $crate::attribute::AttributeType>::from_value(value) as usize]
            }
            fn into_value(self) -> $crate::attribute::Value {
                $crate::attribute::Value::Int(self as i32)
            }
        }
    };
}

pub(crate) use {attributes, choices};
