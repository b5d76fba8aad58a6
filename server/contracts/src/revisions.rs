//! What each application served before, from git and from the memory.

use std::{collections::BTreeMap, sync::Arc};

use api_model::surface::Surface;
use precedent_base::{Date, Location, RelPath};
use precedent_memory::rusqlite::{Connection, Result, params};
use precedent_project::BlobId;
use serde::{Deserialize, Serialize};

use crate::world::World;

const ANALYSER: &str = env!("SUMMARY_FORMAT");

/// A surface with where its parts stood. This is the form in which the memory keeps it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Served {
    #[serde(skip)]
    pub(crate) digest: String,
    pub(crate) surface: Arc<Surface>,
    /// By the surface's place ids.
    pub(crate) locations: Vec<Location>,
    pub(crate) blobs: BTreeMap<RelPath, BlobId>,
    /// The analyser that made it. Another may read the same file differently.
    #[serde(default)]
    pub(crate) analyser: String,
}

impl Served {
    pub(crate) fn of(world: &World, app: usize) -> Arc<Self> {
        let analysis = &world.analyses[app];
        let places = &analysis.surface_places;
        let blob = |path: &RelPath| Some((path.clone(), world.snapshot.files.get(path)?.blob.clone()?));
        Arc::new(Self {
            digest: analysis.digest.clone(),
            surface: analysis.surface.clone(),
            locations: places.iter().map(|place| world.snapshot.locate(place)).collect(),
            blobs: places.iter().filter_map(|place| blob(&place.path)).collect(),
            analyser: ANALYSER.to_owned(),
        })
    }

    pub(crate) fn is_of_another_release(&self) -> bool {
        self.analyser != ANALYSER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RevisionKind {
    Commit,
    /// A settled save of an application that git does not hold.
    Save,
    Uncommitted,
}

impl RevisionKind {
    fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Save => "save",
            Self::Uncommitted => "uncommitted",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    pub(crate) kind: RevisionKind,
    pub(crate) commit: String,
    pub(crate) digest: String,
    pub(crate) seen: Date,
}

/// Every revision of each application, in the order in which they were recorded.
pub(crate) fn load_revisions(db: &Connection) -> Result<BTreeMap<RelPath, Vec<Revision>>> {
    let mut all = BTreeMap::<RelPath, Vec<Revision>>::new();
    let mut select =
        db.prepare_cached("SELECT app, kind, revision, digest, seen FROM api_revisions ORDER BY row")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let [app, kind, commit, digest, seen]: [String; 5] =
            [row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?];
        let kind = [RevisionKind::Commit, RevisionKind::Save, RevisionKind::Uncommitted]
            .into_iter()
            .find(|known| known.name() == kind);
        if let (Some(kind), Ok(seen)) = (kind, seen.parse()) {
            all.entry(RelPath::new(&app)).or_default().push(Revision { kind, commit, digest, seen });
        }
    }
    Ok(all)
}

pub(crate) fn load_served(db: &Connection, digest: &str) -> Result<Option<Arc<Served>>> {
    let mut select = db.prepare_cached("SELECT surface FROM api_surfaces WHERE digest = ?1")?;
    let json: Option<String> = select.query_map([digest], |row| row.get(0))?.next().transpose()?;
    Ok(json
        .and_then(|json| serde_json::from_str(&json).ok())
        .map(|served| Arc::new(Served { digest: digest.to_owned(), ..served })))
}

pub(crate) fn record(db: &Connection, app: &RelPath, revision: &Revision, served: &Served) -> Result<()> {
    let json =
        precedent_memory::scrub_document(&serde_json::to_string(served).unwrap_or_default()).into_owned();
    db.execute(
        "INSERT OR IGNORE INTO api_surfaces (digest, surface) VALUES (?1, ?2)",
        [&revision.digest, &json],
    )?;
    // Another process may have recorded it meanwhile.
    db.execute(
        "INSERT INTO api_revisions (app, kind, revision, digest, seen) SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?4 IS NOT
         (SELECT digest FROM api_revisions WHERE app = ?1 AND kind = ?2 AND revision = ?3 ORDER BY row DESC LIMIT 1)",
        params![app.as_str(), revision.kind.name(), revision.commit, revision.digest, revision.seen.to_string()],
    )?;
    Ok(())
}

pub(crate) fn drop_uncommitted(db: &Connection, app: &RelPath) -> Result<()> {
    let mut delete =
        db.prepare("DELETE FROM api_revisions WHERE app = ?1 AND kind = 'uncommitted' RETURNING digest")?;
    for digest in
        delete.query_map([app.as_str()], |row| row.get::<_, String>(0))?.collect::<Result<Vec<_>>>()?
    {
        db.execute(
            "DELETE FROM api_surfaces WHERE digest = ?1 AND digest NOT IN (SELECT digest FROM api_revisions)",
            [digest],
        )?;
    }
    Ok(())
}
