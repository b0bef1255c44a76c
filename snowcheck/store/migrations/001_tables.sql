-- A released migration is never edited: add the next number instead.
--
-- `run_key` is the run's content hash, which covers its id. Times are UTC. There are no keys or
-- indexes: DuckDB holds those in memory, which would then grow with the history.

CREATE SCHEMA _store;

CREATE TABLE _store.migrations (version INTEGER NOT NULL, tool VARCHAR NOT NULL);

CREATE TABLE _store.audits (
    id VARCHAR NOT NULL,
    time TIMESTAMP NOT NULL,
    git_commit VARCHAR,
    tags VARCHAR[] NOT NULL,
    tool VARCHAR NOT NULL,
    rules VARCHAR NOT NULL,
    settings VARCHAR NOT NULL,
    model VARCHAR,
    checks VARCHAR NOT NULL
);

-- Every audit that saw a run, with the tags that its trace had then. A run's findings are replaced
-- when it is audited again, but these are kept, so that it stays under each tag and commit.
CREATE TABLE _store.sightings (run_key VARCHAR NOT NULL, audit_id VARCHAR NOT NULL, tags VARCHAR[] NOT NULL);

CREATE TABLE _store.runs (
    run_key VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    pipeline VARCHAR NOT NULL,
    started TIMESTAMP,
    tags VARCHAR[] NOT NULL,
    -- The keys that this run had before each of its later stages was appended.
    earlier_keys VARCHAR[] NOT NULL,
    cache_key VARCHAR,
    -- The audit whose findings these are.
    audit_id VARCHAR NOT NULL
);

-- The whole RunAudit, as MessagePack in a Zstandard frame.
CREATE TABLE _store.records (run_key VARCHAR NOT NULL, record BLOB NOT NULL);

CREATE TABLE _store.stages (
    run_key VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    model VARCHAR,
    requested_model VARCHAR,
    upstream VARCHAR[] NOT NULL,
    output VARCHAR,
    role VARCHAR,
    final BOOLEAN NOT NULL,
    time TIMESTAMP,
    gate VARCHAR,
    file VARCHAR,
    line BIGINT,
    -- Counts of its claims, so that reports need not read them.
    supported INTEGER NOT NULL,
    contradicted INTEGER NOT NULL,
    unsupported INTEGER NOT NULL,
    unchecked INTEGER NOT NULL,
    born_here INTEGER NOT NULL
);

CREATE TABLE _store.handoffs (run_key VARCHAR NOT NULL, from_stage VARCHAR NOT NULL, to_stage VARCHAR NOT NULL);

CREATE TABLE _store.failed_calls (
    run_key VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    model VARCHAR,
    cause VARCHAR NOT NULL,
    message VARCHAR NOT NULL
);

CREATE TABLE _store.claims (
    run_key VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    verdict VARCHAR NOT NULL,
    reason VARCHAR,
    born_here BOOLEAN NOT NULL
);

CREATE TABLE _store.hallucinations (
    run_key VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    rule VARCHAR NOT NULL,
    severity VARCHAR NOT NULL,
    confidence DOUBLE NOT NULL,
    origin VARCHAR NOT NULL,
    shipped BOOLEAN NOT NULL,
    message VARCHAR NOT NULL,
    expected VARCHAR,
    evidence_id VARCHAR,
    evidence_quote VARCHAR,
    fingerprint VARCHAR NOT NULL,
    states MAP(VARCHAR, VARCHAR) NOT NULL,
    stopped_by_gate BOOLEAN NOT NULL
);

CREATE TABLE _store.occurrences (
    run_key VARCHAR NOT NULL,
    hallucination_id VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    stage VARCHAR NOT NULL,
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    expected VARCHAR
);

CREATE TABLE _store.crossings (
    run_key VARCHAR NOT NULL,
    hallucination_id VARCHAR NOT NULL,
    severity VARCHAR NOT NULL,
    from_stage VARCHAR NOT NULL,
    to_stage VARCHAR NOT NULL,
    -- Where it is counted: `to_stage`, or for a bypass the first stage that it went around.
    receiver VARCHAR NOT NULL,
    outcome VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    to_state VARCHAR
);

CREATE TABLE _store.lost_facts (
    run_key VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    from_stage VARCHAR NOT NULL,
    to_stage VARCHAR NOT NULL,
    text VARCHAR NOT NULL
);
