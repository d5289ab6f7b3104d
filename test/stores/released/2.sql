--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: orpc_agent_append_audit_02970c42(integer, bigint, text, bigint, text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_append_audit_02970c42(integer, bigint, text, bigint, text, text) RETURNS TABLE(hash text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'writer ' || $1) AS names (name) ORDER BY 1) AS locks;
  RETURN QUERY SELECT hash FROM (SELECT coalesce((SELECT hash FROM orpc_agent_writers WHERE writer = $1), '') AS hash) AS head
      WHERE hash <> $3 OR EXISTS (SELECT 1 FROM orpc_agent_audit WHERE writer = $1 AND seq > $2);
  IF FOUND THEN RETURN; END IF;
  INSERT INTO orpc_agent_audit (tenant, at, type, surface, actor_id, actor_kind, capability_id, execution_id, correlation_id, input_hash, approval_id, data, verbatim, writer, previous, seq, hash) SELECT CAST(value->>0 AS text) AS tenant, CAST(value->>1 AS bigint) AS at, CAST(value->>2 AS text) AS type, CAST(value->>3 AS text) AS surface, CAST(value->>4 AS text) AS actor_id, CAST(value->>5 AS text) AS actor_kind, CAST(value->>6 AS text) AS capability_id, CAST(value->>7 AS text) AS execution_id, CAST(value->>8 AS text) AS correlation_id, CAST(value->>9 AS text) AS input_hash, CAST(value->>10 AS text) AS approval_id, CAST(value->>11 AS text) AS data, CAST(value->>12 AS text) AS verbatim, CAST(value->>13 AS integer) AS writer, CAST(value->>14 AS text) AS previous, CAST(value->>15 AS bigint) AS seq, CAST(value->>16 AS text) AS hash FROM jsonb_array_elements(CAST($6 AS jsonb));
  UPDATE orpc_agent_writers SET seq = $4, hash = $5 WHERE writer = $1;
  END $_$;


--
-- Name: orpc_agent_begin_chain_f7d072ec(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_begin_chain_f7d072ec(text) RETURNS TABLE(writer integer)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'writers') AS names (name) ORDER BY 1) AS locks;
  RETURN QUERY INSERT INTO orpc_agent_writers (writer, seq, hash, pruned_seq, pruned_hash)
      SELECT max(last) + 1, 0, $1, 0, $1 FROM (
        SELECT 0 AS last UNION ALL SELECT max(writer) FROM orpc_agent_writers
        UNION ALL SELECT max(writer) FROM orpc_agent_audit
        UNION ALL SELECT max(last_writer) FROM orpc_agent_pruned_writers
      ) AS known RETURNING writer;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_charge_cd69dbad(text, double precision, integer); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_charge_cd69dbad(text, double precision, integer) RETURNS TABLE(fits_at double precision, ahead double precision)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'counter ' || (value->>0) FROM jsonb_array_elements(CAST($1 AS jsonb))) AS names (name) ORDER BY 1) AS locks;
  UPDATE orpc_agent_counters AS counter
      SET used = CASE WHEN ends_at <= $2 THEN 0 ELSE used - (SELECT sum(cost) FROM orpc_agent_charges AS charge WHERE charge.key = counter.key AND charge.ends_at <= $2) END
      WHERE key IN (SELECT value->>0 FROM jsonb_array_elements(CAST($1 AS jsonb))) AND EXISTS (SELECT 1 FROM orpc_agent_charges AS charge WHERE charge.key = counter.key AND charge.ends_at <= $2);
  DELETE FROM orpc_agent_charges WHERE key IN (SELECT value->>0 FROM jsonb_array_elements(CAST($1 AS jsonb))) AND ends_at <= $2;
  RETURN QUERY SELECT coalesce((
        SELECT ends_at FROM (
          SELECT ends_at, sum(cost) OVER (ORDER BY ends_at ROWS UNBOUNDED PRECEDING) AS freed
          FROM orpc_agent_charges AS charge WHERE charge.key = counter.key
        ) AS ending WHERE counter.used + wanted.cost - freed <= wanted.ceiling LIMIT 1
      ), counter.ends_at) AS fits_at, counter.ends_at - wanted.ends_at AS ahead
      FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted CROSS JOIN orpc_agent_counters AS counter
      WHERE counter.key = wanted.key AND counter.used + wanted.cost > wanted.ceiling;
  IF FOUND THEN RETURN; END IF;
  INSERT INTO orpc_agent_charges AS charge SELECT key, ends_at, cost FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted WHERE $3 = 0
      ON CONFLICT (key, ends_at) DO UPDATE SET cost = charge.cost + excluded.cost;
  INSERT INTO orpc_agent_counters AS counter SELECT key, cost, ends_at FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted WHERE $3 = 0
      ON CONFLICT (key) DO UPDATE SET used = counter.used + excluded.used,
        ends_at = CASE WHEN excluded.ends_at > counter.ends_at THEN excluded.ends_at ELSE counter.ends_at END;
  END $_$;


--
-- Name: orpc_agent_create_approval_10eeb016(text, text, text, text, text, text, text, text, double precision, double precision, text, text, text, double precision, text, double precision, double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_create_approval_10eeb016(text, text, text, text, text, text, text, text, double precision, double precision, text, text, text, double precision, text, double precision, double precision) RETURNS TABLE(status text, decisions text, request text, ended_at double precision, progress text, revision integer, next_expiry_at double precision)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (VALUES ('request ' || $2), ('actor ' || $3)) AS names (name) ORDER BY 1) AS locks;
  RETURN QUERY SELECT status, decisions, request, ended_at, progress, revision, CAST(NULL AS double precision) AS next_expiry_at
      FROM orpc_agent_approvals 
      WHERE request_key = $2 AND status IN ('pending', 'approved') AND expires_at + 0 > $9 LIMIT 1;
  IF FOUND THEN RETURN; END IF;
  RETURN QUERY SELECT CAST(NULL AS text), CAST(NULL AS text), CAST(NULL AS text), CAST(NULL AS double precision), CAST(NULL AS text), CAST(NULL AS integer), min(expires_at) AS next_expiry_at
      FROM orpc_agent_approvals 
      WHERE actor_id = $3 AND actor_kind = $4 AND coalesce(tenant, '') = coalesce($5, '')
        AND status = 'pending' AND expires_at > $9 HAVING count(*) >= $17;
  IF FOUND THEN RETURN; END IF;
  INSERT INTO orpc_agent_approvals (id, request_key, actor_id, actor_kind, tenant, capability_id, correlation_id,
        tool_call_id, requested_at, expires_at, request, status, decisions, ended_at, progress, due_at)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16);
  END $_$;


--
-- Name: orpc_agent_expire_approvals_7190bd3a(double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_expire_approvals_7190bd3a(double precision) RETURNS TABLE(nothing text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'approvals') AS names (name) ORDER BY 1) AS locks;
  UPDATE orpc_agent_approvals SET status = 'expired', ended_at = coalesce(ended_at, expires_at)
      WHERE serial IN (SELECT serial FROM orpc_agent_approvals 
  WHERE status IN ('pending', 'approved') AND expires_at <= $1 ORDER BY expires_at LIMIT 1000) AND status || '' IN ('pending', 'approved');
  END $_$;


--
-- Name: orpc_agent_forget_counters_a15f53c0(text, double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_forget_counters_a15f53c0(text, double precision) RETURNS TABLE(key text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'counter ' || (value->>0) FROM jsonb_array_elements(CAST($1 AS jsonb))) AS names (name) ORDER BY 1) AS locks;
  DELETE FROM orpc_agent_charges WHERE key IN (SELECT key FROM orpc_agent_counters WHERE key IN (SELECT value->>0 FROM jsonb_array_elements(CAST($1 AS jsonb))) AND ends_at + 0 <= $2);
  RETURN QUERY DELETE FROM orpc_agent_counters WHERE key IN (SELECT value->>0 FROM jsonb_array_elements(CAST($1 AS jsonb))) AND ends_at + 0 <= $2 RETURNING key;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_forget_pruned_approvals_47a23500(double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_forget_pruned_approvals_47a23500(double precision) RETURNS TABLE(id text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'approvals') AS names (name) ORDER BY 1) AS locks;
  RETURN QUERY DELETE FROM orpc_agent_pruned_approvals
      WHERE id IN (SELECT id FROM orpc_agent_pruned_approvals WHERE pruned_at < $1 LIMIT 1000) RETURNING id;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_prune_approvals_590c4dbe(double precision, double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_prune_approvals_590c4dbe(double precision, double precision) RETURNS TABLE(id text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'approvals') AS names (name) ORDER BY 1) AS locks;
  INSERT INTO orpc_agent_pruned_approvals SELECT id, serial, requested_at, ended_at, $2 FROM orpc_agent_approvals 
    WHERE requested_at < $1 AND NOT status IN ('pending', 'approved') AND NOT (status = 'consumed' AND coalesce(due_at, 0) > $2)
    ORDER BY requested_at, serial LIMIT 1000
      ON CONFLICT DO NOTHING;
  RETURN QUERY DELETE FROM orpc_agent_approvals WHERE serial IN (SELECT serial FROM orpc_agent_approvals 
    WHERE requested_at < $1 AND NOT status IN ('pending', 'approved') AND NOT (status = 'consumed' AND coalesce(due_at, 0) > $2)
    ORDER BY requested_at, serial LIMIT 1000) RETURNING id;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_prune_audit_0538ab5a(integer, bigint, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_prune_audit_0538ab5a(integer, bigint, text) RETURNS TABLE(seq bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'writer ' || $1) AS names (name) ORDER BY 1) AS locks;
  UPDATE orpc_agent_writers SET pruned_seq = $2, pruned_hash = $3 WHERE writer = $1 AND pruned_seq < $2;
  RETURN QUERY DELETE FROM orpc_agent_audit WHERE writer = $1 AND seq <= $2 RETURNING seq;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_prune_writer_6077f066(integer); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_prune_writer_6077f066(integer) RETURNS TABLE(removed integer)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (VALUES ('writer ' || $1), ('writers')) AS names (name) ORDER BY 1) AS locks;
  RETURN QUERY SELECT 0 AS removed WHERE EXISTS (SELECT 1 FROM orpc_agent_audit WHERE writer = $1)
      OR NOT EXISTS (SELECT 1 FROM orpc_agent_writers WHERE writer = $1 AND seq = pruned_seq);
  IF FOUND THEN RETURN; END IF;
  INSERT INTO orpc_agent_pruned_writers SELECT min(first_writer), max(last_writer), sum(pruned_rows) FROM (
        SELECT first_writer, last_writer, pruned_rows FROM orpc_agent_pruned_writers WHERE last_writer = $1 - 1 OR first_writer = $1 + 1
        UNION ALL SELECT writer, writer, seq FROM orpc_agent_writers WHERE writer = $1
      ) AS runs;
  DELETE FROM orpc_agent_pruned_writers WHERE last_writer = $1 - 1 OR first_writer = $1 + 1;
  RETURN QUERY DELETE FROM orpc_agent_writers WHERE writer = $1 RETURNING 1 AS removed;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_refund_0b4c39c3(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_refund_0b4c39c3(text) RETURNS TABLE(nothing text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'counter ' || (value->>0) FROM jsonb_array_elements(CAST($1 AS jsonb))) AS names (name) ORDER BY 1) AS locks;
  UPDATE orpc_agent_counters AS counter SET used = used - wanted.cost FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted
      WHERE counter.key = wanted.key AND EXISTS (
        SELECT 1 FROM orpc_agent_charges AS charge WHERE charge.key = wanted.key AND charge.ends_at = wanted.ends_at);
  UPDATE orpc_agent_charges AS charge SET cost = charge.cost - wanted.cost FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted
      WHERE charge.key = wanted.key AND charge.ends_at = wanted.ends_at;
  END $_$;


--
-- Name: orpc_agent_rewind_counters_4daf80cd(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_rewind_counters_4daf80cd(text) RETURNS TABLE(nothing text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  PERFORM pg_advisory_xact_lock(1869770852, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (SELECT 'counter ' || (value->>0) FROM jsonb_array_elements(CAST($1 AS jsonb))) AS names (name) ORDER BY 1) AS locks;
  INSERT INTO orpc_agent_charges AS charge SELECT wanted.key, wanted.ends_at, sum(later.cost)
      FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted CROSS JOIN orpc_agent_charges AS later
      WHERE later.key = wanted.key AND later.ends_at > wanted.ends_at GROUP BY 1, 2
      ON CONFLICT (key, ends_at) DO UPDATE SET cost = charge.cost + excluded.cost;
  DELETE FROM orpc_agent_charges AS charge WHERE key IN (SELECT value->>0 FROM jsonb_array_elements(CAST($1 AS jsonb)))
      AND ends_at > (SELECT wanted.ends_at FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted WHERE wanted.key = charge.key);
  UPDATE orpc_agent_counters AS counter SET ends_at = wanted.ends_at FROM (SELECT CAST(value->>0 AS text) AS key, CAST(value->>1 AS double precision) AS ends_at, CAST(value->>2 AS double precision) AS cost, CAST(value->>3 AS double precision) AS ceiling FROM jsonb_array_elements(CAST($1 AS jsonb))) AS wanted
      WHERE counter.key = wanted.key AND counter.ends_at > wanted.ends_at;
  END $_$;


--
-- Name: orpc_agent_swap_approval_02132c10(text, integer, text, text, text, double precision, text, double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_swap_approval_02132c10(text, integer, text, text, text, double precision, text, double precision) RETURNS TABLE(id text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  
  RETURN QUERY UPDATE orpc_agent_approvals
      SET revision = $2 + 1, status = $4, decisions = $5, ended_at = $6, progress = $7, due_at = $8
      WHERE id = $1 AND revision = $2 AND status || '' = $3 RETURNING id;
  IF FOUND THEN RETURN; END IF;
  END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: orpc_agent_approvals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_approvals (
    serial bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    request_key text NOT NULL COLLATE pg_catalog."C",
    actor_id text NOT NULL COLLATE pg_catalog."C",
    actor_kind text NOT NULL COLLATE pg_catalog."C",
    capability_id text NOT NULL COLLATE pg_catalog."C",
    correlation_id text COLLATE pg_catalog."C",
    requested_at double precision NOT NULL,
    expires_at double precision NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    decisions text NOT NULL,
    request text NOT NULL,
    tenant text COLLATE pg_catalog."C",
    tool_call_id text COLLATE pg_catalog."C",
    ended_at double precision,
    due_at double precision,
    revision integer DEFAULT 0 NOT NULL,
    progress text
);


--
-- Name: orpc_agent_approvals_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.orpc_agent_approvals ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.orpc_agent_approvals_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: orpc_agent_audit; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_audit (
    writer integer NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    surface text NOT NULL COLLATE pg_catalog."C",
    actor_id text NOT NULL COLLATE pg_catalog."C",
    actor_kind text NOT NULL COLLATE pg_catalog."C",
    capability_id text COLLATE pg_catalog."C",
    execution_id text COLLATE pg_catalog."C",
    correlation_id text COLLATE pg_catalog."C",
    input_hash text,
    approval_id text COLLATE pg_catalog."C",
    data text NOT NULL,
    verbatim text,
    previous text NOT NULL,
    hash text NOT NULL,
    tenant text COLLATE pg_catalog."C"
);


--
-- Name: orpc_agent_charges; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_charges (
    key text NOT NULL COLLATE pg_catalog."C",
    ends_at double precision NOT NULL,
    cost double precision NOT NULL
);


--
-- Name: orpc_agent_counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_counters (
    key text NOT NULL COLLATE pg_catalog."C",
    used double precision NOT NULL,
    ends_at double precision NOT NULL
);


--
-- Name: orpc_agent_pruned_approvals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_pruned_approvals (
    id text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    requested_at double precision NOT NULL,
    ended_at double precision,
    pruned_at double precision NOT NULL
);


--
-- Name: orpc_agent_pruned_writers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_pruned_writers (
    first_writer integer NOT NULL,
    last_writer integer NOT NULL,
    pruned_rows bigint NOT NULL
);


--
-- Name: orpc_agent_schema; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_schema (
    version integer NOT NULL
);


--
-- Name: orpc_agent_writers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_writers (
    writer integer NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    pruned_seq bigint NOT NULL,
    pruned_hash text NOT NULL
);


--
-- Data for Name: orpc_agent_approvals; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (2, 'c0266083-501d-4e0e-a49d-6152143a028b', 'c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'pending', '[]', '{"id":"c0266083-501d-4e0e-a49d-6152143a028b","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"pending\"]","rawInput":"[\"pending\"]","inputHash":"bf39629b91b90681ad6b1d998bc6845d1f0428440138841a68486d8517915565","idempotencyKey":"01a2e185-cb78-7cfa-9e1e-de78170fe454","requestKey":"c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cb78-7cfa-9e1e-de78170fe454","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"8963421772cfd8685c4bc853484a2291b8819841ba8a2b10ccccd1bfd7c469e1"}', NULL, NULL, NULL, 3344032800000, 0, NULL);
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (1, '24a57c3a-304b-4b57-b923-5b014167e08d', '215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'approved', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000,"comment":"Fine"}]', '{"id":"24a57c3a-304b-4b57-b923-5b014167e08d","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","rawInput":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","inputHash":"fde8a93f7693916b7c9d73783111f9570ca25d0071fffb875c96dc419c14768c","idempotencyKey":"01a2e185-cb72-75d2-a2ca-18f74396c5b8","requestKey":"215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cb72-75d2-a2ca-18f74396c5b8","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"184db32a531f0be475e30201e987ed649992101a6978d0bf6f96a084329ec7d3"}', NULL, NULL, 1767232800000, 1767232800000, 1, NULL);
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (3, '8ba11de9-d18e-43de-a4bd-3f6af4e7afa5', 'da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'rejected', '[{"status":"rejected","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"8ba11de9-d18e-43de-a4bd-3f6af4e7afa5","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"rejected\"]","rawInput":"[\"rejected\"]","inputHash":"251534c1b8374cb02cb579ba9f88fd15551dbcc853079b278f0b05e146bd917d","idempotencyKey":"01a2e185-cb7b-7b6a-a1d7-599ba62523c7","requestKey":"da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cb7b-7b6a-a1d7-599ba62523c7","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"3965ed9887611de9f71db0440fe3729ffd59fcd894307226d895e664daab1fcd"}', NULL, NULL, 1767232800000, NULL, 1, NULL);
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (4, '3ac700ec-6888-4710-87a3-94fdd6e7c0fb', '9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'consumed', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"3ac700ec-6888-4710-87a3-94fdd6e7c0fb","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"used\"]","rawInput":"[\"used\"]","inputHash":"70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe","idempotencyKey":"01a2e185-cb7c-7eec-91d1-422c93743c30","requestKey":"9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cb7c-7eec-91d1-422c93743c30","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"5fe893df5540052ff8dbc47a2eb9d870e2129d7cb9efd3d3cc7688a0df2bf74a"}', NULL, NULL, 1767232800000, NULL, 3, '{"use":{"executionId":"01a2e185-cb92-7b09-9da6-78406768c19a","automatic":false},"heldUntil":1767232815000,"outcome":{"status":"completed","output":"[\"used\"]","endedAt":1767232800000},"isTold":true}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (5, '6d45d57a-3dc6-45a6-af99-b44d86461441', '6481afb647840ae6c9a3ae5fc4f3db6a3f8c3992b1759fab3c835ce70c43d4d0', 'customer_1', 'user', 'refund', NULL, 1767233400000, 3344033400000, 'consumed', '[{"status":"approved","approver":{"id":"manager","kind":"user","tenant":"north"},"decidedAt":1767233400000}]', '{"id":"6d45d57a-3dc6-45a6-af99-b44d86461441","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user","tenant":"north","attributes":"[{\"plan\":1},\"pro\"]"},"input":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","rawInput":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","inputHash":"cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b","idempotencyKey":"01a2e185-cba0-7678-949b-54eaa6bcf53f","requestKey":"6481afb647840ae6c9a3ae5fc4f3db6a3f8c3992b1759fab3c835ce70c43d4d0","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cba0-7678-949b-54eaa6bcf53f","toolCallId":"call_1","requestedAt":1767233400000,"expiresAt":3344033400000,"seal":"ae57b9144ebe7e6d5c7d61e7b8ea02952bbe43754ef20ae1914eab273366d3ec"}', 'north', 'call_1', 1767233400000, 1767233400000, 3, '{"announcement":{"dueAt":1767233400000,"attempts":0,"told":[]},"use":{"executionId":"01a2e185-cba7-7cf9-a631-52f74317dd18","automatic":false},"heldUntil":1767233415000,"outcome":{"status":"completed","output":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","endedAt":1767233400000},"isTold":true}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (6, 'e2afbe4c-58f9-4acb-8a21-eebf66757a6c', '180ac6a050b3a74d67564bebe8feae670e53e17a4e1caed03df7841ef2798f23', 'customer_1', 'user', 'refund', NULL, 1767233400000, 3344033400000, 'consumed', '[{"status":"approved","approver":{"id":"manager","kind":"user","tenant":"north"},"decidedAt":1767233400000}]', '{"id":"e2afbe4c-58f9-4acb-8a21-eebf66757a6c","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user","tenant":"north","attributes":"[{\"plan\":1},\"pro\"]"},"input":"[\"failed\"]","rawInput":"[\"failed\"]","inputHash":"37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114","idempotencyKey":"01a2e185-cbab-7a76-9fed-369d7da70a3c","requestKey":"180ac6a050b3a74d67564bebe8feae670e53e17a4e1caed03df7841ef2798f23","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cbab-7a76-9fed-369d7da70a3c","toolCallId":"call_1","requestedAt":1767233400000,"expiresAt":3344033400000,"seal":"56110ef1c576175cb6f435c0db0ed4d3d94656c024aaf21dd6e49a79f92c1055"}', 'north', 'call_1', 1767233400000, 1767233400000, 3, '{"announcement":{"dueAt":1767233400000,"attempts":0,"told":[]},"use":{"executionId":"01a2e185-cbb0-77fc-bac8-c2eed3011e93","automatic":false},"heldUntil":1767233415000,"outcome":{"status":"failed","error":{"code":"EXECUTION_FAILED","stage":"execution","publicMessage":"The operation failed.","retryable":false,"exposeToModel":false},"ran":true,"endedAt":1767233400000},"isTold":true}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (7, 'a683b9b9-98c1-475d-9f53-b6cd422821a3', '2752d9e09a6abf79ed7b29f0a304d2d323fcf60c59b88e3ec703d25b3b54f3f3', 'customer_1', 'user', 'refund', NULL, 1767233400000, 3344033400000, 'approved', '[{"status":"approved","approver":{"id":"manager","kind":"user","tenant":"north"},"decidedAt":1767233400000}]', '{"id":"a683b9b9-98c1-475d-9f53-b6cd422821a3","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user","tenant":"north","attributes":"[{\"plan\":1},\"pro\"]"},"input":"[\"granted\"]","rawInput":"[\"granted\"]","inputHash":"3da57e256c06b730e340f8d6749b221e2acd196c1b8cb0a4f8f024298f8b06c8","idempotencyKey":"01a2e185-cbb3-79b2-8042-bda139bd562e","requestKey":"2752d9e09a6abf79ed7b29f0a304d2d323fcf60c59b88e3ec703d25b3b54f3f3","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cbb3-79b2-8042-bda139bd562e","toolCallId":"call_1","requestedAt":1767233400000,"expiresAt":3344033400000,"seal":"3d10d97c43f78f4806030f8ab171b52452aacf9fd5343376a29004db9c3867e2"}', 'north', 'call_1', 1767233400000, 1767233400000, 1, '{"announcement":{"dueAt":1767233400000,"attempts":0,"told":[]}}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (8, '476d662c-f0ad-474c-b694-82503c301c45', 'ebde6791d4ba05f36d1b6f42a8fc2cdf75200e4c3558323313d0b18174756d84', 'customer_1', 'user', 'refund', NULL, 1767233400000, 3344033400000, 'pending', '[]', '{"id":"476d662c-f0ad-474c-b694-82503c301c45","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user","tenant":"south","attributes":"[{\"plan\":1},\"pro\"]"},"input":"[\"pending\"]","rawInput":"[\"pending\"]","inputHash":"baee1a3b054bb061e89456807d5c5be0154f3a0992d8265e623dc3c73b5ca47b","idempotencyKey":"01a2e185-cbb7-74f9-a025-de5bf318b00a","requestKey":"ebde6791d4ba05f36d1b6f42a8fc2cdf75200e4c3558323313d0b18174756d84","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2e185-cbb7-74f9-a025-de5bf318b00a","toolCallId":"call_1","requestedAt":1767233400000,"expiresAt":3344033400000,"seal":"e362f528f1e5dfcfa31e5bdee30486af1f5ada244259eda25a50b3960b1b8e46"}', 'south', 'call_1', NULL, 1767233400000, 0, '{"announcement":{"dueAt":1767233400000,"attempts":0,"told":[]}}');


--
-- Data for Name: orpc_agent_audit; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_audit VALUES (1, 4, 1767229200000, 'capability.requested', 'direct', 'customer_1', 'user', 'spend', '01a2e185-cb67-70db-a43b-1264b4e3d6d0', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee', NULL, '{}', '{"type":"capability.requested","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2e185-cb67-70db-a43b-1264b4e3d6d0","correlationId":"a\u0000b","inputHash":"bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee"}', '3:_HE459BWGjhSkU_f0IGZ2xoI939otaHMICRbYFvrd64', 'Mdun_ie_W_mlcWjaQq5pcAx0NxYfeVusqq6ljvqdZfc', NULL);
INSERT INTO public.orpc_agent_audit VALUES (1, 5, 1767229200000, 'capability.started', 'direct', 'customer_1', 'user', 'spend', '01a2e185-cb67-70db-a43b-1264b4e3d6d0', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee', NULL, '{"sideEffect":"write","risk":"high","policyDecisions":[]}', '{"type":"capability.started","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2e185-cb67-70db-a43b-1264b4e3d6d0","correlationId":"a\u0000b","inputHash":"bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee"}', '4:Mdun_ie_W_mlcWjaQq5pcAx0NxYfeVusqq6ljvqdZfc', 'vSRcJKWxFmqUgSjFj32jz_sI87hjhTgo4obYL8UTkD0', NULL);
INSERT INTO public.orpc_agent_audit VALUES (1, 6, 1767229200000, 'capability.completed', 'direct', 'customer_1', 'user', 'spend', '01a2e185-cb67-70db-a43b-1264b4e3d6d0', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee', NULL, '{"durationMs":10.953,"attempts":1}', '{"type":"capability.completed","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2e185-cb67-70db-a43b-1264b4e3d6d0","correlationId":"a\u0000b","inputHash":"bf0748b006b09c20cc74b83e4efcc461b8daeea18be2236cbab9811dc0da1dee"}', '5:vSRcJKWxFmqUgSjFj32jz_sI87hjhTgo4obYL8UTkD0', 'KLpaXDWyZv5OE2pgIx7gmUVjx5D9jsO_SFDbaSDjzTE', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 1, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb72-75d2-a2ca-18f74396c5b8', NULL, 'fde8a93f7693916b7c9d73783111f9570ca25d0071fffb875c96dc419c14768c', NULL, '{}', NULL, '0:PgzDL0vXPNCkbutypHz2OLuFEiE_K9B-NMRpdAMfcBw', '-wZKvCY5UaxLZouHlMBnIMPGiyg2YJNuy3s72d0u1vs', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 2, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb72-75d2-a2ca-18f74396c5b8', NULL, 'fde8a93f7693916b7c9d73783111f9570ca25d0071fffb875c96dc419c14768c', '24a57c3a-304b-4b57-b923-5b014167e08d', '{"approvalId":"24a57c3a-304b-4b57-b923-5b014167e08d","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '1:-wZKvCY5UaxLZouHlMBnIMPGiyg2YJNuy3s72d0u1vs', 'tTQ2ACzlmiO-vZDDH06vVtiBTzO50kTbMiZN2onkOBo', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 3, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb78-7cfa-9e1e-de78170fe454', NULL, 'bf39629b91b90681ad6b1d998bc6845d1f0428440138841a68486d8517915565', NULL, '{}', NULL, '2:tTQ2ACzlmiO-vZDDH06vVtiBTzO50kTbMiZN2onkOBo', 'Smz9oBUdwESSGOeH1AN3_pyu7FHljr0jZ_HPd-Mdaz8', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 4, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb78-7cfa-9e1e-de78170fe454', NULL, 'bf39629b91b90681ad6b1d998bc6845d1f0428440138841a68486d8517915565', 'c0266083-501d-4e0e-a49d-6152143a028b', '{"approvalId":"c0266083-501d-4e0e-a49d-6152143a028b","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '3:Smz9oBUdwESSGOeH1AN3_pyu7FHljr0jZ_HPd-Mdaz8', 'jlPZUt3UqFxm2bWJCtzdcUZOV3VWryuXsOcBdjvCxJs', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 5, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7b-7b6a-a1d7-599ba62523c7', NULL, '251534c1b8374cb02cb579ba9f88fd15551dbcc853079b278f0b05e146bd917d', NULL, '{}', NULL, '4:jlPZUt3UqFxm2bWJCtzdcUZOV3VWryuXsOcBdjvCxJs', 'QJjqTlWTQHSnRENoNj_8XDTRQp8U3CfHQijZI0XphDM', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 6, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7b-7b6a-a1d7-599ba62523c7', NULL, '251534c1b8374cb02cb579ba9f88fd15551dbcc853079b278f0b05e146bd917d', '8ba11de9-d18e-43de-a4bd-3f6af4e7afa5', '{"approvalId":"8ba11de9-d18e-43de-a4bd-3f6af4e7afa5","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '5:QJjqTlWTQHSnRENoNj_8XDTRQp8U3CfHQijZI0XphDM', 'Qh7QRGysTKHW-cXsI85SA6DeBi1boClCl8XOAW7k4tQ', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 7, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7c-7eec-91d1-422c93743c30', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', NULL, '{}', NULL, '6:Qh7QRGysTKHW-cXsI85SA6DeBi1boClCl8XOAW7k4tQ', 'boY72fsDKoFlLK81glPH6ku0SZkMJZSAC6Z78R4lXPc', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 8, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7c-7eec-91d1-422c93743c30', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', '3ac700ec-6888-4710-87a3-94fdd6e7c0fb', '{"approvalId":"3ac700ec-6888-4710-87a3-94fdd6e7c0fb","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '7:boY72fsDKoFlLK81glPH6ku0SZkMJZSAC6Z78R4lXPc', 'pQp4_Paq2fVFzwxxsJO53c1zBz53DNo_bq2l8w4Em10', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 9, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb72-75d2-a2ca-18f74396c5b8', NULL, 'fde8a93f7693916b7c9d73783111f9570ca25d0071fffb875c96dc419c14768c', '24a57c3a-304b-4b57-b923-5b014167e08d', '{"approvals":1,"minApprovers":1,"approvalId":"24a57c3a-304b-4b57-b923-5b014167e08d","approver":{"id":"manager","kind":"user"}}', NULL, '8:pQp4_Paq2fVFzwxxsJO53c1zBz53DNo_bq2l8w4Em10', 'eHq5Domm9e7-Imv692lw_s7AMiuzl2Gm2TVAlWCQQo8', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 10, 1767232800000, 'capability.rejected', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7b-7b6a-a1d7-599ba62523c7', NULL, '251534c1b8374cb02cb579ba9f88fd15551dbcc853079b278f0b05e146bd917d', '8ba11de9-d18e-43de-a4bd-3f6af4e7afa5', '{"approvalId":"8ba11de9-d18e-43de-a4bd-3f6af4e7afa5","approver":{"id":"manager","kind":"user"}}', NULL, '9:eHq5Domm9e7-Imv692lw_s7AMiuzl2Gm2TVAlWCQQo8', 'LvEd5TrtJBhtlGHlNzd3oVT_Q11aZhgjFYDvOBKAD44', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 11, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb7c-7eec-91d1-422c93743c30', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', '3ac700ec-6888-4710-87a3-94fdd6e7c0fb', '{"approvals":1,"minApprovers":1,"approvalId":"3ac700ec-6888-4710-87a3-94fdd6e7c0fb","approver":{"id":"manager","kind":"user"}}', NULL, '10:LvEd5TrtJBhtlGHlNzd3oVT_Q11aZhgjFYDvOBKAD44', 'p8Z9itAVerIZAp0-emEtixmU1vOYtMpy9CEU6moDGUU', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 12, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb92-7b09-9da6-78406768c19a', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', '3ac700ec-6888-4710-87a3-94fdd6e7c0fb', '{"approvalId":"3ac700ec-6888-4710-87a3-94fdd6e7c0fb"}', NULL, '11:p8Z9itAVerIZAp0-emEtixmU1vOYtMpy9CEU6moDGUU', 'JfipYCAFSHT283VSCTeiSDmy7da_FxyPpOCIR8wdCYM', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 13, 1767232800000, 'capability.started', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb92-7b09-9da6-78406768c19a', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', '3ac700ec-6888-4710-87a3-94fdd6e7c0fb', '{"sideEffect":"write","risk":"high","policyDecisions":[],"approvalId":"3ac700ec-6888-4710-87a3-94fdd6e7c0fb"}', NULL, '12:JfipYCAFSHT283VSCTeiSDmy7da_FxyPpOCIR8wdCYM', 'emhwEk3gZqlK6z-1w8b8p24_LyzNJAZkyJzMVwAaLJw', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 14, 1767232800000, 'capability.completed', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cb92-7b09-9da6-78406768c19a', NULL, '70d67b5ee684fa7adeaa89fe4c6e4d76805cc3c3eb96fed885802b0b36dc9ebe', NULL, '{"durationMs":7.274,"attempts":1}', NULL, '13:emhwEk3gZqlK6z-1w8b8p24_LyzNJAZkyJzMVwAaLJw', 'hNk769cayXM6ISG7ARYt9DMTeaYhuwbkB4e1xrI1fKU', NULL);
INSERT INTO public.orpc_agent_audit VALUES (2, 17, 1767233400000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba0-7678-949b-54eaa6bcf53f', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', '6d45d57a-3dc6-45a6-af99-b44d86461441', '{"approvals":1,"minApprovers":1,"approvalId":"6d45d57a-3dc6-45a6-af99-b44d86461441","approver":{"id":"manager","kind":"user","tenant":"north"}}', NULL, '16:5R-krFgqMYu1RWfrBHGf_8VEE9_Zf_ZlOHg90dM5mjY', 'OKDDfdLdcl8i6aKopsSkvlxHXOa0vrHMbcLeT-zZaHc', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 19, 1767233400000, 'capability.started', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba7-7cf9-a631-52f74317dd18', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', '6d45d57a-3dc6-45a6-af99-b44d86461441', '{"sideEffect":"write","risk":"high","policyDecisions":[],"approvalId":"6d45d57a-3dc6-45a6-af99-b44d86461441","toolCallId":"call_1"}', NULL, '18:ebSHtd5PkVQ4hWI5XSZAE50JM_vrtkjwr3YJM8rdgV4', 'pG21RGhhR3jMivWVSOfJq8C4RkO5wSw-Jt5zL6Fsmf8', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 23, 1767233400000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbab-7a76-9fed-369d7da70a3c', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', 'e2afbe4c-58f9-4acb-8a21-eebf66757a6c', '{"approvals":1,"minApprovers":1,"approvalId":"e2afbe4c-58f9-4acb-8a21-eebf66757a6c","approver":{"id":"manager","kind":"user","tenant":"north"}}', NULL, '22:42wI2bgxwFAGBsKv7Wrt3h_FmQkvnNZyngUUf1sOr5o', 'A8UIY-hJmMdLGf6hNRf7q3elbnwpltXJbAVuVjqFkuM', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 25, 1767233400000, 'capability.started', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb0-77fc-bac8-c2eed3011e93', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', 'e2afbe4c-58f9-4acb-8a21-eebf66757a6c', '{"sideEffect":"write","risk":"high","policyDecisions":[],"approvalId":"e2afbe4c-58f9-4acb-8a21-eebf66757a6c","toolCallId":"call_1"}', NULL, '24:N-2DJbuvHTtR-1B_U7iZi_4_ZJjTFj5M1Ocia1MmZBc', 'Ne45HKI_rEsswv4ztRNdb9qneNipZy-vmwWPexCzdTY', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 29, 1767233400000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb3-79b2-8042-bda139bd562e', NULL, '3da57e256c06b730e340f8d6749b221e2acd196c1b8cb0a4f8f024298f8b06c8', 'a683b9b9-98c1-475d-9f53-b6cd422821a3', '{"approvals":1,"minApprovers":1,"approvalId":"a683b9b9-98c1-475d-9f53-b6cd422821a3","approver":{"id":"manager","kind":"user","tenant":"north"}}', NULL, '28:nq8FjrSBXNF8Gaz5kKha1gsAdN67tsKZ4aSfZ6HVn7g', 'lWSYgclu0ZelQWsMtQHIRobnbfRJs1sa6V9FUYy1mSs', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 30, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb7-74f9-a025-de5bf318b00a', NULL, 'baee1a3b054bb061e89456807d5c5be0154f3a0992d8265e623dc3c73b5ca47b', NULL, '{"toolCallId":"call_1"}', NULL, '29:lWSYgclu0ZelQWsMtQHIRobnbfRJs1sa6V9FUYy1mSs', 'DFzgK5qaukVQvjk1-z_eHLiNdSxe7Atv5Dbz26aEgPQ', 'south');
INSERT INTO public.orpc_agent_audit VALUES (2, 31, 1767233400000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb7-74f9-a025-de5bf318b00a', NULL, 'baee1a3b054bb061e89456807d5c5be0154f3a0992d8265e623dc3c73b5ca47b', '476d662c-f0ad-474c-b694-82503c301c45', '{"approvalId":"476d662c-f0ad-474c-b694-82503c301c45","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[],"toolCallId":"call_1"}', NULL, '30:DFzgK5qaukVQvjk1-z_eHLiNdSxe7Atv5Dbz26aEgPQ', 'Xqtoi2dqkFZGFo91JYDDhN2UC36GjOHi2CG-IAIwpZE', 'south');
INSERT INTO public.orpc_agent_audit VALUES (2, 15, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba0-7678-949b-54eaa6bcf53f', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', NULL, '{"toolCallId":"call_1"}', NULL, '14:hNk769cayXM6ISG7ARYt9DMTeaYhuwbkB4e1xrI1fKU', 'wlipOmSIEF_rcdqDE4qD4AANzGX_yl5GV6iOeTnV2QM', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 16, 1767233400000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba0-7678-949b-54eaa6bcf53f', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', '6d45d57a-3dc6-45a6-af99-b44d86461441', '{"approvalId":"6d45d57a-3dc6-45a6-af99-b44d86461441","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[],"toolCallId":"call_1"}', NULL, '15:wlipOmSIEF_rcdqDE4qD4AANzGX_yl5GV6iOeTnV2QM', '5R-krFgqMYu1RWfrBHGf_8VEE9_Zf_ZlOHg90dM5mjY', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 18, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba7-7cf9-a631-52f74317dd18', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', '6d45d57a-3dc6-45a6-af99-b44d86461441', '{"approvalId":"6d45d57a-3dc6-45a6-af99-b44d86461441","toolCallId":"call_1"}', NULL, '17:OKDDfdLdcl8i6aKopsSkvlxHXOa0vrHMbcLeT-zZaHc', 'ebSHtd5PkVQ4hWI5XSZAE50JM_vrtkjwr3YJM8rdgV4', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 20, 1767233400000, 'capability.completed', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cba7-7cf9-a631-52f74317dd18', NULL, 'cd4fa1bd236dd1414d79c872049cb6c486b11ef26e7837734bf8e168b1bf600b', NULL, '{"durationMs":3.673,"attempts":1,"toolCallId":"call_1"}', NULL, '19:pG21RGhhR3jMivWVSOfJq8C4RkO5wSw-Jt5zL6Fsmf8', 'Q5iA_8pOaFt2Y457xDxPfhUGjme9h40niNMmw7jjDOo', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 21, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbab-7a76-9fed-369d7da70a3c', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', NULL, '{"toolCallId":"call_1"}', NULL, '20:Q5iA_8pOaFt2Y457xDxPfhUGjme9h40niNMmw7jjDOo', 'PI2VX3_tVf2VYUilyc8gsOPa5Upy-cr9xGph1pQYXlM', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 22, 1767233400000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbab-7a76-9fed-369d7da70a3c', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', 'e2afbe4c-58f9-4acb-8a21-eebf66757a6c', '{"approvalId":"e2afbe4c-58f9-4acb-8a21-eebf66757a6c","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[],"toolCallId":"call_1"}', NULL, '21:PI2VX3_tVf2VYUilyc8gsOPa5Upy-cr9xGph1pQYXlM', '42wI2bgxwFAGBsKv7Wrt3h_FmQkvnNZyngUUf1sOr5o', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 24, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb0-77fc-bac8-c2eed3011e93', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', 'e2afbe4c-58f9-4acb-8a21-eebf66757a6c', '{"approvalId":"e2afbe4c-58f9-4acb-8a21-eebf66757a6c","toolCallId":"call_1"}', NULL, '23:A8UIY-hJmMdLGf6hNRf7q3elbnwpltXJbAVuVjqFkuM', 'N-2DJbuvHTtR-1B_U7iZi_4_ZJjTFj5M1Ocia1MmZBc', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 26, 1767233400000, 'capability.failed', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb0-77fc-bac8-c2eed3011e93', NULL, '37a6b5890564c58b322808143cb191185967a20263b5c2eb4510a7c8942fa114', NULL, '{"code":"EXECUTION_FAILED","stage":"execution","executedBeforeFailure":true,"attempts":1,"toolCallId":"call_1"}', NULL, '25:Ne45HKI_rEsswv4ztRNdb9qneNipZy-vmwWPexCzdTY', 'aN56FfAFLHcu-80lI35Vka2ZXBwpxalwSdN8Hy9AUBI', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 27, 1767233400000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb3-79b2-8042-bda139bd562e', NULL, '3da57e256c06b730e340f8d6749b221e2acd196c1b8cb0a4f8f024298f8b06c8', NULL, '{"toolCallId":"call_1"}', NULL, '26:aN56FfAFLHcu-80lI35Vka2ZXBwpxalwSdN8Hy9AUBI', '9itv5UahaAX1tMenZEBOsFxngPxLlATnTHuN5HP1H74', 'north');
INSERT INTO public.orpc_agent_audit VALUES (2, 28, 1767233400000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2e185-cbb3-79b2-8042-bda139bd562e', NULL, '3da57e256c06b730e340f8d6749b221e2acd196c1b8cb0a4f8f024298f8b06c8', 'a683b9b9-98c1-475d-9f53-b6cd422821a3', '{"approvalId":"a683b9b9-98c1-475d-9f53-b6cd422821a3","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[],"toolCallId":"call_1"}', NULL, '27:9itv5UahaAX1tMenZEBOsFxngPxLlATnTHuN5HP1H74', 'nq8FjrSBXNF8Gaz5kKha1gsAdN67tsKZ4aSfZ6HVn7g', 'north');
INSERT INTO public.orpc_agent_audit VALUES (3, 1, 1767234000000, 'capability.completed', 'direct', 'customer_1', 'user', 'echo', 'execution_8400', NULL, NULL, NULL, '{"durationMs":8400,"attempts":1}', NULL, '0:GplQp7dH03LkXs-fOA-IltUXTrrFw3ZiQlbqGMp3ZeI', 'haRzCNZAFhw-S-_U5sUisvtNVaCURGQ8yvLVdGteq0w', NULL);
INSERT INTO public.orpc_agent_audit VALUES (3, 2, 1767234001000, 'capability.completed', 'direct', 'customer_1', 'user', 'echo', 'execution_8401', NULL, NULL, NULL, '{"durationMs":8401,"attempts":1}', NULL, '1:haRzCNZAFhw-S-_U5sUisvtNVaCURGQ8yvLVdGteq0w', 'wQUYlMqtNBNSe-Xrx7dNCGMwcsnfkLN1We7-Z6AHxF8', NULL);
INSERT INTO public.orpc_agent_audit VALUES (3, 3, 1767234004000, 'audit.gap', 'direct', 'orpc-agent', 'service', NULL, NULL, NULL, NULL, NULL, '{"events":3,"from":"2026-01-01T02:20:02.000Z","to":"2026-01-01T02:20:04.000Z"}', NULL, '2:wQUYlMqtNBNSe-Xrx7dNCGMwcsnfkLN1We7-Z6AHxF8', '0CneRlH7wv8iI3KTcbctagwq5N0AM5mUiQsx2tSDMT0', NULL);


--
-- Data for Name: orpc_agent_charges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_charges VALUES ('spend
0
1576800000000
all', 3344029200000, 600);


--
-- Data for Name: orpc_agent_counters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_counters VALUES ('spend
0
1576800000000
all', 600, 3344029200000);


--
-- Data for Name: orpc_agent_pruned_approvals; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: orpc_agent_pruned_writers; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: orpc_agent_schema; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_schema VALUES (1);
INSERT INTO public.orpc_agent_schema VALUES (2);


--
-- Data for Name: orpc_agent_writers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_writers VALUES (2, 31, 'Xqtoi2dqkFZGFo91JYDDhN2UC36GjOHi2CG-IAIwpZE', 0, 'PgzDL0vXPNCkbutypHz2OLuFEiE_K9B-NMRpdAMfcBw');
INSERT INTO public.orpc_agent_writers VALUES (3, 3, '0CneRlH7wv8iI3KTcbctagwq5N0AM5mUiQsx2tSDMT0', 0, 'GplQp7dH03LkXs-fOA-IltUXTrrFw3ZiQlbqGMp3ZeI');
INSERT INTO public.orpc_agent_writers VALUES (1, 6, 'KLpaXDWyZv5OE2pgIx7gmUVjx5D9jsO_SFDbaSDjzTE', 3, '_HE459BWGjhSkU_f0IGZ2xoI939otaHMICRbYFvrd64');


--
-- Name: orpc_agent_approvals_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.orpc_agent_approvals_serial_seq', 8, true);


--
-- Name: orpc_agent_approvals orpc_agent_approvals_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_approvals
    ADD CONSTRAINT orpc_agent_approvals_id_key UNIQUE (id);


--
-- Name: orpc_agent_approvals orpc_agent_approvals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_approvals
    ADD CONSTRAINT orpc_agent_approvals_pkey PRIMARY KEY (serial);


--
-- Name: orpc_agent_audit orpc_agent_audit_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_audit
    ADD CONSTRAINT orpc_agent_audit_pkey PRIMARY KEY (writer, seq);


--
-- Name: orpc_agent_charges orpc_agent_charges_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_charges
    ADD CONSTRAINT orpc_agent_charges_pkey PRIMARY KEY (key, ends_at);


--
-- Name: orpc_agent_counters orpc_agent_counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_counters
    ADD CONSTRAINT orpc_agent_counters_pkey PRIMARY KEY (key);


--
-- Name: orpc_agent_pruned_approvals orpc_agent_pruned_approvals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_pruned_approvals
    ADD CONSTRAINT orpc_agent_pruned_approvals_pkey PRIMARY KEY (id);


--
-- Name: orpc_agent_pruned_writers orpc_agent_pruned_writers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_pruned_writers
    ADD CONSTRAINT orpc_agent_pruned_writers_pkey PRIMARY KEY (first_writer, last_writer);


--
-- Name: orpc_agent_schema orpc_agent_schema_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_schema
    ADD CONSTRAINT orpc_agent_schema_pkey PRIMARY KEY (version);


--
-- Name: orpc_agent_writers orpc_agent_writers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_writers
    ADD CONSTRAINT orpc_agent_writers_pkey PRIMARY KEY (writer);


--
-- Name: orpc_agent_approvals_actor_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_actor_id ON public.orpc_agent_approvals USING btree (actor_id, requested_at, serial);


--
-- Name: orpc_agent_approvals_capability_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_capability_id ON public.orpc_agent_approvals USING btree (capability_id, requested_at, serial);


--
-- Name: orpc_agent_approvals_correlation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_correlation_id ON public.orpc_agent_approvals USING btree (correlation_id, requested_at, serial) WHERE (correlation_id IS NOT NULL);


--
-- Name: orpc_agent_approvals_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_due ON public.orpc_agent_approvals USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: orpc_agent_approvals_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_ended ON public.orpc_agent_approvals USING btree (ended_at, serial) WHERE (ended_at IS NOT NULL);


--
-- Name: orpc_agent_approvals_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_expiry ON public.orpc_agent_approvals USING btree (expires_at) WHERE (status = ANY (ARRAY['pending'::text, 'approved'::text]));


--
-- Name: orpc_agent_approvals_pending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_pending ON public.orpc_agent_approvals USING btree (actor_id, actor_kind, expires_at) WHERE (status = 'pending'::text);


--
-- Name: orpc_agent_approvals_request; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_request ON public.orpc_agent_approvals USING btree (request_key) WHERE (status = ANY (ARRAY['pending'::text, 'approved'::text]));


--
-- Name: orpc_agent_approvals_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_status ON public.orpc_agent_approvals USING btree (status, requested_at, serial);


--
-- Name: orpc_agent_approvals_tenant; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_tenant ON public.orpc_agent_approvals USING btree (tenant, requested_at, serial) WHERE (tenant IS NOT NULL);


--
-- Name: orpc_agent_approvals_tenant_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_tenant_ended ON public.orpc_agent_approvals USING btree (tenant, ended_at, serial) WHERE ((tenant IS NOT NULL) AND (ended_at IS NOT NULL));


--
-- Name: orpc_agent_approvals_tenant_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_tenant_status ON public.orpc_agent_approvals USING btree (tenant, status, requested_at, serial) WHERE (tenant IS NOT NULL);


--
-- Name: orpc_agent_approvals_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_time ON public.orpc_agent_approvals USING btree (requested_at, serial);


--
-- Name: orpc_agent_approvals_tool_call_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_tool_call_id ON public.orpc_agent_approvals USING btree (tool_call_id, requested_at, serial) WHERE (tool_call_id IS NOT NULL);


--
-- Name: orpc_agent_audit_actor_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_actor_id ON public.orpc_agent_audit USING btree (actor_id, at, writer, seq);


--
-- Name: orpc_agent_audit_approval_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_approval_id ON public.orpc_agent_audit USING btree (approval_id, at, writer, seq) WHERE (approval_id IS NOT NULL);


--
-- Name: orpc_agent_audit_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_at ON public.orpc_agent_audit USING btree (at, writer, seq);


--
-- Name: orpc_agent_audit_capability_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_capability_id ON public.orpc_agent_audit USING btree (capability_id, at, writer, seq);


--
-- Name: orpc_agent_audit_correlation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_correlation_id ON public.orpc_agent_audit USING btree (correlation_id, at, writer, seq) WHERE (correlation_id IS NOT NULL);


--
-- Name: orpc_agent_audit_execution_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_execution_id ON public.orpc_agent_audit USING btree (execution_id, at, writer, seq);


--
-- Name: orpc_agent_audit_surface; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_surface ON public.orpc_agent_audit USING btree (surface, at, writer, seq);


--
-- Name: orpc_agent_audit_tenant; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_tenant ON public.orpc_agent_audit USING btree (tenant, at, writer, seq) WHERE (tenant IS NOT NULL);


--
-- Name: orpc_agent_audit_type; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_type ON public.orpc_agent_audit USING btree (type, at, writer, seq);


--
-- Name: orpc_agent_counters_end; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_counters_end ON public.orpc_agent_counters USING btree (ends_at);


--
-- Name: orpc_agent_pruned_approvals_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_pruned_approvals_time ON public.orpc_agent_pruned_approvals USING btree (pruned_at);


--
-- PostgreSQL database dump complete
--


