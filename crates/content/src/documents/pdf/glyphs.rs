//! Records the glyphs that a page draws, in the order that it draws them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{self, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::dict::keys::CONTENTS;
use hayro_interpret::hayro_syntax::object::{Array, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, InterpreterWarning, RectExt, SoftMask, interpret_page,
};

/// hayro's unit for glyphs is a thousandth of the font's size.
const EM: f64 = 1000.0;

/// A scanned page may carry this many glyphs, as a page number or a stamp.
const STAMP_GLYPHS: usize = 40;

/// With no glyph beside them, this many paths may be letters that were turned into outlines.
const OUTLINE_PATHS: usize = 100;

/// A glyph, measured along and across its direction of writing.
pub struct Glyph {
    pub text: String,
    /// A unit vector.
    pub direction: Vec2,
    pub start: f64,
    pub end: f64,
    /// Grows from one line to the next.
    pub baseline: f64,
    pub size: f64,
}

/// What a page shows.
#[derive(Default)]
pub struct Drawing {
    pub glyphs: Vec<Glyph>,
    pub damaged: bool,
    /// Glyphs that stand for no known character.
    unknown: usize,
    paths: usize,
    image_area: f64,
    page_area: f64,
    /// The origin, first code and length of the last run.
    last_run: Option<(Point, u32, usize)>,
    /// How deep the marked content is.
    depth: usize,
    actual_text: Option<ActualText>,
}

/// What the author says that some glyphs stand for.
struct ActualText {
    text: String,
    depth: usize,
    first_glyph: usize,
    unknown_before: usize,
}

pub fn draw<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Drawing {
    let bad_font = Arc::new(AtomicBool::new(false));
    let flag = bad_font.clone();
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
    });
    let settings = InterpreterSettings { warning_sink, ..InterpreterSettings::default() };
    let bounds = page.intersected_crop_box().to_kurbo();
    let mut context = Context::new(Affine::IDENTITY, bounds, cache, page.xref(), settings);
    let mut drawing = Drawing { page_area: bounds.area(), ..Drawing::default() };
    interpret_page(page, &mut context, &mut drawing);
    drawing.damaged = bad_font.load(Ordering::Relaxed) || lost_its_contents(page);
    drawing
}

fn lost_its_contents(page: &Page<'_>) -> bool {
    let streams = page.raw().get::<Array<'_>>(CONTENTS);
    match (page.page_stream(), streams) {
        (Some(bytes), Some(streams)) => bytes.is_empty() && streams.raw_iter().next().is_some(),
        (bytes, _) => bytes.is_none() && page.raw().contains_key(CONTENTS),
    }
}

impl Drawing {
    /// Whether what a reader sees on the page is a picture to us.
    pub fn is_scanned(&self) -> bool {
        let known = self.glyphs.iter().filter(|glyph| !glyph.text.trim().is_empty()).count();
        self.unknown > known
            || (known == 0 && (self.image_area > 0.0 || self.paths > OUTLINE_PATHS))
            || (known <= STAMP_GLYPHS && self.image_area > 0.8 * self.page_area)
    }

    /// Text is drawn twice to outline or embolden it.
    fn repeats_last_run(&mut self, run: &[PositionedGlyph<'_>], transform: Affine) -> bool {
        let Some(first) = run.first() else { return true };
        let transform = transform * first.transform();
        let origin = transform * Point::ZERO;
        let near = 0.06 * (transform * Point::new(EM, 0.0)).distance(origin);
        let last = self.last_run.replace((origin, first.char_code(), run.len()));
        last.is_some_and(|(at, code, length)| {
            (code, length) == (first.char_code(), run.len()) && at.distance(origin) < near
        })
    }
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        if self.repeats_last_run(run.glyphs(), props.transform) {
            return;
        }
        let vertical = run.writing_mode() == WritingMode::Vertical;
        let advances = || run.glyphs().iter().map(|glyph| advance(glyph));
        // A Type 3 font may have any scale, which only the widths of its glyphs betray.
        let em = match *run.glyphs()[0] {
            font::Glyph::Type3(_) => 2.0 * advances().sum::<f64>() / run.glyphs().len() as f64,
            font::Glyph::Outline(_) => EM,
        };
        let em = if (EM / 3.0..EM * 3.0).contains(&em) || em == 0.0 { EM } else { em };

        for (glyph, advance) in run.glyphs().iter().zip(advances()) {
            let [a, b, c, d, x, y] = (props.transform * glyph.transform()).as_coeffs();
            let (right, up, origin) = (Vec2::new(a, b), Vec2::new(c, d), Vec2::new(x, y));
            let (forward, advance) = if vertical { (-up, EM) } else { (right, advance) };
            let direction = forward.normalize();
            if !direction.is_finite() || !origin.is_finite() {
                continue;
            }
            let text = text(glyph);
            self.unknown += usize::from(text.is_none());
            let start = origin.dot(direction);
            self.glyphs.push(Glyph {
                text: text.unwrap_or_default(),
                direction,
                start,
                end: start + advance * forward.length(),
                baseline: origin.cross(direction),
                size: em * up.length(),
            });
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.depth += 1;
        if self.actual_text.is_none()
            && let Some(text) = properties.and_then(|properties| properties.get(b"ActualText"))
        {
            self.actual_text = Some(ActualText {
                text: decode(&text),
                depth: self.depth,
                first_glyph: self.glyphs.len(),
                unknown_before: self.unknown,
            });
        }
    }

    fn end_marked_content(&mut self) {
        if let Some(actual) = self.actual_text.take_if(|actual| actual.depth == self.depth)
            && let [first, rest @ ..] = &mut self.glyphs[actual.first_glyph..]
        {
            first.text = actual.text;
            rest.iter_mut().for_each(|glyph| glyph.text.clear());
            self.unknown = actual.unknown_before;
        }
        self.depth = self.depth.saturating_sub(1);
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.image_area += pixels * props.transform.determinant().abs();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.paths += 1;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}

fn advance(glyph: &font::Glyph<'_>) -> f64 {
    let width = match glyph {
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    width.map_or(EM / 2.0, f64::from)
}

fn text(glyph: &font::Glyph<'_>) -> Option<String> {
    match (glyph.as_unicode(), glyph) {
        (Some(BfString::Char(c)), _) => Some(c.into()),
        (Some(BfString::String(text)), _) => Some(text),
        // TeX's bitmap fonts name no glyph, but keep to ASCII and to two places for ligatures.
        (None, font::Glyph::Type3(_)) => Some(match u8::try_from(glyph.char_code()).ok()? {
            code @ 11..=15 => ["ff", "fi", "fl", "ffi", "ffl"][usize::from(code - 11)].into(),
            code @ 27..=31 => ["ff", "fi", "fl", "ffi", "ffl"][usize::from(code - 27)].into(),
            code @ (b' '..=b'~' | 0xC0..) => char::from(code).into(),
            _ => return None,
        }),
        (None, font::Glyph::Outline(_)) => None,
    }
}

/// A string has a byte order mark, or else an encoding whose letters are those of Latin-1.
pub fn decode(string: &hayro_interpret::hayro_syntax::object::String<'_>) -> String {
    encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0.into_owned()
}
