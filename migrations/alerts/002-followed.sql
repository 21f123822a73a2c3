-- Up to which time of its log each cluster's findings have been told, so that a restart tells of the rest.
CREATE TABLE followed (
  cluster TEXT PRIMARY KEY,
  time_ms REAL NOT NULL
) STRICT;
