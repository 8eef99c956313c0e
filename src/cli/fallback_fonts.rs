//! Finds fonts for the characters of a PNG that no bundled font has.

use std::path::Path;
use std::sync::LazyLock;

use fontdb::{Database, Style, Weight};
use railcheck_oracle::diagram::text::{FontFile, font_data_has_glyph};

use crate::{Drawing, Error};

static INSTALLED_FONTS: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    database
});

/// Adds the font file at `named_path` to `drawing`, then installed fonts for the characters that
/// are still missing.
pub fn load_fallback_fonts(drawing: &mut Drawing, named_path: Option<&Path>) -> Result<(), Error> {
    if let Some(path) = named_path {
        let mut database = Database::new();
        database.load_font_file(path).map_err(|error| Error::from_path(path, error))?;
        if database.is_empty() {
            return Err(Error::from_path(path, "not a TrueType or OpenType font"));
        }
        add_covering_faces(drawing, &database);
    }
    if !drawing.find_missing_glyphs().is_empty() {
        add_covering_faces(drawing, &INSTALLED_FONTS);
    }
    Ok(())
}

/// Adds each face of `database` that has a missing character. Upright faces of normal weight come
/// first, then the order is by name, so that it does not depend on the file system.
fn add_covering_faces(drawing: &mut Drawing, database: &Database) {
    // macOS's LastResort font has a placeholder for every character.
    let mut faces: Vec<_> =
        database.faces().filter(|face| !face.post_script_name.contains("LastResort")).collect();
    faces.sort_by_key(|face| {
        let weight_distance = face.weight.0.abs_diff(Weight::NORMAL.0);
        (face.style != Style::Normal, weight_distance, &face.post_script_name)
    });
    let mut missing = drawing.find_missing_glyphs();
    for face in faces {
        if missing.is_empty() {
            break;
        }
        database.with_face_data(face.id, |data, face_index| {
            let missing_count = missing.len();
            missing.retain(|&character| !font_data_has_glyph(data, face_index, character));
            if missing.len() < missing_count {
                drawing.fallback_fonts.push(FontFile { data: data.into(), face_index });
            }
        });
    }
}
