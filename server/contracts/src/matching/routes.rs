//! Every application's routes, present and past, indexed so that a call meets only those that it could fit.

use api_model::{
    Name,
    surface::{ANY_METHOD, Shape, Surface},
    url::{Segment, segments},
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Route {
    pub(super) app: usize,
    pub(super) key: Name,
    pub(super) method: Name,
    pub(super) segments: Vec<Segment>,
    pub(super) context: usize,
    pub(super) is_current: bool,
    pub(super) is_from_code: bool,
    pub(super) may_be_mounted: bool,
    pub(super) takes_rest: bool,
    /// It answers any method, and with no data.
    pub(super) is_page: bool,
}

impl Route {
    /// Paths are matched from their ends, so a call that fits holds the last fixed segment.
    fn landmark(&self) -> Segment {
        self.segments.iter().skip(self.context).rev().find_map(|segment| *segment).map(as_landmark)
    }
}

pub(crate) fn as_landmark(segment: Name) -> Name {
    if segment.contains(|c: char| c.is_ascii_uppercase()) {
        segment.to_ascii_lowercase().into()
    } else {
        segment
    }
}

#[derive(Default)]
pub(super) struct Routes {
    by_app: Vec<Vec<Route>>,
    /// An application, and an index into its routes.
    by_landmark: FxHashMap<Segment, Vec<(usize, usize)>>,
}

impl Routes {
    /// `versions` are what it serves now, and then what it served before. Gives the landmarks of the routes that changed.
    pub(super) fn set(&mut self, app: usize, versions: &[&Surface]) -> FxHashSet<Segment> {
        let is_empty = |shape: &Shape| matches!(shape, Shape::Union(members) if members.is_empty());
        let (mut seen, mut routes) = (FxHashSet::default(), Vec::new());
        for (age, surface) in versions.iter().enumerate() {
            routes.extend(surface.endpoints.iter().filter(|endpoint| seen.insert(endpoint.key)).map(
                |endpoint| Route {
                    app,
                    key: endpoint.key,
                    method: endpoint.method,
                    segments: segments(&endpoint.path),
                    context: endpoint.context_segments,
                    is_current: age == 0,
                    is_from_code: !endpoint.is_from_spec,
                    may_be_mounted: endpoint.routing.is_mounted != Some(false),
                    takes_rest: endpoint.routing.takes_rest,
                    is_page: endpoint.method == ANY_METHOD && is_empty(surface.shape(endpoint.response)),
                },
            ));
        }
        self.by_app.resize(self.by_app.len().max(app + 1), Vec::new());
        let old = std::mem::replace(&mut self.by_app[app], routes);
        let new = &self.by_app[app];
        if old == *new {
            return FxHashSet::default();
        }
        for landmark in old.iter().map(Route::landmark).collect::<FxHashSet<_>>() {
            self.by_landmark.entry(landmark).or_default().retain(|&(holder, _)| holder != app);
        }
        for (index, route) in new.iter().enumerate() {
            self.by_landmark.entry(route.landmark()).or_default().push((app, index));
        }
        let (gone, come) =
            (old.iter().filter(|it| !new.contains(it)), new.iter().filter(|it| !old.contains(it)));
        gone.chain(come).map(Route::landmark).collect()
    }

    pub(super) fn is_empty(&self, app: usize) -> bool {
        self.by_app[app].is_empty()
    }

    /// Those of one application, or else of all that a path with these segments could reach.
    pub(super) fn near(&self, path: &[Segment], app: Option<usize>) -> Vec<&Route> {
        if let Some(app) = app {
            return self.by_app[app].iter().collect();
        }
        let landmarks: FxHashSet<Segment> =
            path.iter().map(|segment| segment.map(as_landmark)).chain([None]).collect();
        let found = landmarks.iter().filter_map(|landmark| self.by_landmark.get(landmark)).flatten();
        found.map(|&(app, index)| &self.by_app[app][index]).collect()
    }
}
