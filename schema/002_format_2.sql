-- From format 1 to format 2. server/store/migrate.c then rewrites the bundles, in the same transaction.

-- `record` is the token as the API shows it, and `digest` the SHA-256 of its secret. A revoked one has neither that nor
-- a name.
CREATE TABLE tokens (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    name   TEXT UNIQUE,
    digest BLOB,
    record TEXT NOT NULL
) STRICT;

-- A job is seen by the tokens whose prefix begins `filed_under`. It runs within the limits of `token`, which is 0 for
-- the daemon's own.
ALTER TABLE jobs ADD COLUMN filed_under TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN token INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET filed_under = coalesce(name, wants_name, iif(json_remove(inputs, '$.revision') = '{}', graph, ''));
CREATE INDEX jobs_by_filing ON jobs (filed_under, created_at);

-- A finished job holds only its result, which has the ids that it needs.
UPDATE jobs SET inputs = '{}' WHERE state NOT IN ('queued', 'running');
DELETE FROM holds WHERE EXISTS (
    SELECT 1 FROM jobs WHERE id = job AND state NOT IN ('queued', 'running') AND result IS NOT bundle);

-- A graph's origin is its first revision. It lasts through appends and replacements, but not through a deletion, and
-- the header of every revision and result repeats it. Format 1 knew a graph only by its name.
ALTER TABLE graphs ADD COLUMN origin INTEGER NOT NULL DEFAULT 0;
UPDATE graphs SET origin = revision;
CREATE UNIQUE INDEX graphs_by_origin ON graphs (origin);

-- A result shares the chunks of its revision's ids, and has that revision's name and weight column in its own header.
INSERT INTO links
SELECT result.id, part, start, size, digest, chunk
FROM bundles AS result JOIN links ON bundle = result.header ->> 'revision'
WHERE result.id IN (SELECT bundle FROM holds) AND (part GLOB 'node_ids/*' OR part GLOB 'member_ids/*');

UPDATE bundles SET header = json_set(bundles.header, '$.name', revision.header ->> 'name',
                                     '$.directed', revision.header -> 'directed',
                                     '$.weight', revision.header ->> 'weight')
FROM bundles AS revision WHERE revision.id = bundles.header ->> 'revision';

UPDATE bundles SET header = json_set(header, '$.origin', origin) FROM graphs WHERE name = header ->> 'name';

-- A record shows its pairs as a list, and not packed.
UPDATE jobs SET record = json_set(record, '$.params.pairs', json(record ->> '$.params.pairs."$json"'))
WHERE json_type(record, '$.params.pairs') = 'object';

-- Parameters hold packed pairs under the key "packed": those of unfinished jobs, and those in the headers of results.
UPDATE jobs SET params = json_set(params, '$.pairs', json_object('packed', params ->> '$.pairs."$json"'))
WHERE json_type(params, '$.pairs') = 'object';
UPDATE bundles
SET header = json_set(header, '$.params.pairs', json_object('packed', header ->> '$.params.pairs."$json"'))
WHERE json_type(header, '$.params.pairs') = 'object';

-- A record has a phase, which is null unless the job is running.
UPDATE jobs SET record = json_set(record, '$.phase', NULL);

-- A job's record without its long values. It has a table to itself so that a list reads none of the long ones.
CREATE TABLE listed_jobs (
    number INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    listed TEXT NOT NULL
) STRICT;

-- 1 if another job ran beside this one after its second crash, so that a third is not proof against it.
ALTER TABLE jobs ADD COLUMN excused INTEGER NOT NULL DEFAULT 0;

-- A write that came with an Idempotency-Key, and its reply. `key` and `request` are digests. `graph` is set while the
-- reply holds text of that graph.
CREATE TABLE receipts (
    key BLOB PRIMARY KEY,
    request BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    status INTEGER NOT NULL,
    graph TEXT,
    has_notes INTEGER NOT NULL,
    reply TEXT
) STRICT;
CREATE INDEX receipts_by_age ON receipts (created_at);
CREATE INDEX receipts_by_graph ON receipts (graph, has_notes);

-- Retention. Times are milliseconds. `kept_since` is when a job ended, lost its name or last stood in for an equal one.
-- It expires `expires_in` after that; or else, if it has no name, `keep_jobs` after. migrate.c fills in `bytes`.
ALTER TABLE jobs ADD COLUMN algorithm TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN kept_since INTEGER;
ALTER TABLE jobs ADD COLUMN expires_in INTEGER;
UPDATE jobs SET algorithm = record ->> 'algorithm', kept_since = unixepoch(record ->> 'finished_at') * 1000;
CREATE INDEX jobs_by_expiry ON jobs (kept_since + expires_in) WHERE expires_in NOTNULL;
CREATE INDEX jobs_without_a_name ON jobs (kept_since) WHERE name ISNULL AND expires_in ISNULL;

-- One row, with the --keep-jobs of the daemon that last started.
CREATE TABLE retention (
    keep_jobs INTEGER
) STRICT;
INSERT INTO retention VALUES (NULL);

-- Each filter of the list of jobs finds its page in order.
DROP INDEX jobs_by_state;
CREATE INDEX jobs_by_state ON jobs (state, created_at);
CREATE INDEX jobs_by_graph ON jobs (graph, created_at);
CREATE INDEX jobs_by_algorithm ON jobs (algorithm, created_at);
