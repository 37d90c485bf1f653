-- A store as version 1 writes it. Never edit this: every later release must open it.
PRAGMA user_version = 1;
CREATE TABLE history (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time INTEGER NOT NULL,
  topology TEXT NOT NULL, topology_id TEXT NOT NULL, hosts TEXT NOT NULL, entry TEXT NOT NULL);
CREATE INDEX history_by_time ON history (time);
CREATE TABLE costs (name TEXT PRIMARY KEY, time INTEGER NOT NULL, costs TEXT NOT NULL);
INSERT INTO history VALUES (1, 'k', 1767268800000, 't', 't-1', ' a b ',
  '{"key":"k","time":"2026-01-01T12:00:00Z","topology":"t","topology_id":"t-1","event":"moved","state":"applied","action_id":"relocate-1","from":["a:6700"],"to":["b:6701"],"reasons":["why"]}');
INSERT INTO costs VALUES ('t', 1767268800000,
  '{"costs":{"components":{"c":{"cpu_micros":7}},"send_micros":1,"receive_micros":2},"time":"2026-01-01T12:00:00Z","samples":6,"rate":100}');
INSERT INTO costs VALUES ('negative', 1767268800000, '{"costs":{"send_micros":-1}}');
