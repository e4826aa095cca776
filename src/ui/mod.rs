//! The page: leptos components that render reports and edit keys.
