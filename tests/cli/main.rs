//! The binary, tried as users run it, on real repositories. One test program keeps linking short.

mod support;
mod team;

mod action;
mod adherence;
mod agents;
mod anchors;
mod base;
mod branches;
mod claims;
mod corners;
mod docs;
mod doctor;
mod environment;
mod expressions;
mod findings;
mod forged;
mod formats;
mod graph;
mod guard;
mod histories;
mod hook;
mod import;
#[cfg(unix)]
mod install;
mod layers;
mod limits;
mod markers;
mod measure;
mod mint;
mod notes;
mod policy;
mod postgres;
mod races;
mod record;
mod released;
mod repositories;
mod scan;
mod searched;
mod selectors;
mod status;
mod sync;
mod trust;
mod verify;
mod weakening;
mod wording;
