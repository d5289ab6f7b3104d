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
-- Name: orpc_agent_append_audit_b898dab1(integer, bigint, text, bigint, text, text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_append_audit_b898dab1(integer, bigint, text, bigint, text, text, text) RETURNS TABLE(hash text)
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
  INSERT INTO orpc_agent_audit (at, type, surface, actor_id, actor_kind, capability_id, execution_id, correlation_id, input_hash, approval_id, data, verbatim, writer, previous, seq, hash) SELECT CAST(value->>0 AS bigint) AS at, CAST(value->>1 AS text) AS type, CAST(value->>2 AS text) AS surface, CAST(value->>3 AS text) AS actor_id, CAST(value->>4 AS text) AS actor_kind, CAST(value->>5 AS text) AS capability_id, CAST(value->>6 AS text) AS execution_id, CAST(value->>7 AS text) AS correlation_id, CAST(value->>8 AS text) AS input_hash, CAST(value->>9 AS text) AS approval_id, CAST(value->>10 AS text) AS data, CAST(value->>11 AS text) AS verbatim, CAST(value->>12 AS integer) AS writer, CAST(value->>13 AS text) AS previous, CAST(value->>14 AS bigint) AS seq, CAST(value->>15 AS text) AS hash FROM jsonb_array_elements(CAST($6 AS jsonb));
  UPDATE orpc_agent_writers SET seq = $4, hash = $5 WHERE writer = $1;
  INSERT INTO orpc_agent_outcomes AS counted SELECT CAST(value->>0 AS integer) AS span, CAST(value->>1 AS bigint) AS at, CAST(value->>2 AS text) AS outcome, CAST(value->>3 AS bigint) AS calls FROM jsonb_array_elements(CAST($7 AS jsonb)) WHERE true ORDER BY 1, 2, 3
      ON CONFLICT (span, at, outcome) DO UPDATE SET calls = counted.calls + excluded.calls;
  END $_$;


--
-- Name: orpc_agent_begin_chain_6b110877(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_begin_chain_6b110877(text) RETURNS TABLE(writer integer)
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
      ) AS known RETURNING writer;
  IF FOUND THEN RETURN; END IF;
  END $_$;


--
-- Name: orpc_agent_charge_c0a3dcf4(text, double precision, integer); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_charge_c0a3dcf4(text, double precision, integer) RETURNS TABLE(fits_at double precision)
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
      ), counter.ends_at) AS fits_at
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
-- Name: orpc_agent_create_approval_f8506cf3(text, text, text, text, text, text, double precision, double precision, text, text, text, double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_create_approval_f8506cf3(text, text, text, text, text, text, double precision, double precision, text, text, text, double precision) RETURNS TABLE(status text, decisions text, request text, next_expiry_at double precision)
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
  RETURN QUERY SELECT status, decisions, request, CAST(NULL AS double precision) AS next_expiry_at
      FROM orpc_agent_approvals 
      WHERE request_key = $2 AND status IN ('pending', 'approved') AND expires_at + 0 > $7 LIMIT 1;
  IF FOUND THEN RETURN; END IF;
  RETURN QUERY SELECT CAST(NULL AS text), CAST(NULL AS text), CAST(NULL AS text), min(expires_at) AS next_expiry_at
      FROM orpc_agent_approvals 
      WHERE actor_id = $3 AND actor_kind = $4 AND status = 'pending' AND expires_at > $7 HAVING count(*) >= $12;
  IF FOUND THEN RETURN; END IF;
  INSERT INTO orpc_agent_approvals (id, request_key, actor_id, actor_kind, capability_id, correlation_id,
        requested_at, expires_at, status, decisions, request)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);
  END $_$;


--
-- Name: orpc_agent_expire_approvals_82b6871b(double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_expire_approvals_82b6871b(double precision) RETURNS TABLE(nothing text)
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
  UPDATE orpc_agent_approvals SET status = 'expired'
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
-- Name: orpc_agent_prune_approvals_c17be6d3(double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_prune_approvals_c17be6d3(double precision) RETURNS TABLE(id text)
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
  RETURN QUERY DELETE FROM orpc_agent_approvals WHERE serial IN (
        SELECT serial FROM orpc_agent_approvals 
        WHERE requested_at < $1 AND NOT status IN ('pending', 'approved') ORDER BY requested_at LIMIT 1000
      ) RETURNING id;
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
-- Name: orpc_agent_prune_outcomes_f1411032(integer, bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_prune_outcomes_f1411032(integer, bigint) RETURNS TABLE(nothing text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  
  DELETE FROM orpc_agent_outcomes WHERE span = $1 AND at <= $2 - $1;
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
-- Name: orpc_agent_swap_approval_a5b70016(text, text, text, text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_swap_approval_a5b70016(text, text, text, text, text) RETURNS TABLE(id text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  #variable_conflict use_column
  BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;
  
  RETURN QUERY UPDATE orpc_agent_approvals SET status = $4, decisions = $5
      WHERE id = $1 AND status || '' = $2 AND decisions = $3 RETURNING id;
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
    request text NOT NULL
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
    hash text NOT NULL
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
-- Name: orpc_agent_outcomes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orpc_agent_outcomes (
    span integer NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL COLLATE pg_catalog."C",
    calls bigint NOT NULL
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

INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (2, 'e66d898f-c141-4cde-bf8b-da34b0668315', 'c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'pending', '[]', '{"id":"e66d898f-c141-4cde-bf8b-da34b0668315","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"pending\"]","rawInput":"[\"pending\"]","inputHash":"7a52afb4a6a502767368cf1683aa8b8cdd3ebf533c31e7b404f5136edfe9c949","idempotencyKey":"01a2d5ef-b4ef-77a2-b3ee-6757440f4df7","requestKey":"c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d5ef-b4ef-77a2-b3ee-6757440f4df7","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"cc0eee957b5059fc5cb4454c992791ae2e9cd94f5f1325e2405ded6ee71dca78"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (1, '37e38810-9fc1-457d-a452-ff67bdffb6e0', '215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'approved', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000,"comment":"Fine"}]', '{"id":"37e38810-9fc1-457d-a452-ff67bdffb6e0","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","rawInput":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","inputHash":"d8049d19ec69a0a50275a092c74bb7f1e5a23f0879b4c85bb58d7d4d6aac8c65","idempotencyKey":"01a2d5ef-b4d7-7083-a58e-4c51490787c4","requestKey":"215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d5ef-b4d7-7083-a58e-4c51490787c4","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"6b42e590a5bb95b63c607e3cab1da394e87d18189287fd3ea7c89eda6ab50f4f"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (3, 'f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c', 'da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'rejected', '[{"status":"rejected","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"rejected\"]","rawInput":"[\"rejected\"]","inputHash":"ec93b2153c6ce3611a6bf598518fb5987b70e907e484b1b65ddf5930fbe52abb","idempotencyKey":"01a2d5ef-b4fc-706d-8711-cea637e63a8c","requestKey":"da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d5ef-b4fc-706d-8711-cea637e63a8c","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"df9837816528121fae5ea054b2943f5e1434bc2b93b1f26babd33b8d98f329ac"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (4, '7b9480aa-311f-414c-bf04-c81cf7d9bcb5', '9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'consumed', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"7b9480aa-311f-414c-bf04-c81cf7d9bcb5","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"used\"]","rawInput":"[\"used\"]","inputHash":"23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e","idempotencyKey":"01a2d5ef-b500-7a31-8d3a-2b4613bb7dd4","requestKey":"9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d5ef-b500-7a31-8d3a-2b4613bb7dd4","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"b0bc369cefea6fc94ffb9f30785ed5d1172cb158b49cef98e7bdbf925f3071c8"}');


--
-- Data for Name: orpc_agent_audit; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_audit VALUES (1, 4, 1767229200000, 'capability.requested', 'direct', 'customer_1', 'user', 'spend', '01a2d5ef-b4c1-71cb-b5cd-297b916df454', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', '281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f', NULL, '{}', '{"type":"capability.requested","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d5ef-b4c1-71cb-b5cd-297b916df454","correlationId":"a\u0000b","inputHash":"281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f"}', '3:1fvHEqmLadLKNEt9mfn_JvySWWBkyqljS-57kx9a8T8', 'tgNEOnZZpsverbRQ91izV__4JLr2FxH7yw6v0L8EHVs');
INSERT INTO public.orpc_agent_audit VALUES (1, 5, 1767229200000, 'capability.started', 'direct', 'customer_1', 'user', 'spend', '01a2d5ef-b4c1-71cb-b5cd-297b916df454', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', '281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f', NULL, '{"sideEffect":"write","risk":"high","policyDecisions":[]}', '{"type":"capability.started","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d5ef-b4c1-71cb-b5cd-297b916df454","correlationId":"a\u0000b","inputHash":"281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f"}', '4:tgNEOnZZpsverbRQ91izV__4JLr2FxH7yw6v0L8EHVs', 'tWIdIf8p0ZoyjcrAAbEH4uzZVB_ByCFuhxxwyICiwe0');
INSERT INTO public.orpc_agent_audit VALUES (1, 6, 1767229200000, 'capability.completed', 'direct', 'customer_1', 'user', 'spend', '01a2d5ef-b4c1-71cb-b5cd-297b916df454', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', '281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f', NULL, '{"durationMs":20.969,"attempts":1}', '{"type":"capability.completed","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d5ef-b4c1-71cb-b5cd-297b916df454","correlationId":"a\u0000b","inputHash":"281592911c2a0846ba8435ab3fa3898da5ebfc6e43e4487c4c46378432568f9f"}', '5:tWIdIf8p0ZoyjcrAAbEH4uzZVB_ByCFuhxxwyICiwe0', 'V3h9P2frUh7VQRwxeaug4EYbnN849bPQYUUoLMBqPT8');
INSERT INTO public.orpc_agent_audit VALUES (2, 1, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4d7-7083-a58e-4c51490787c4', NULL, 'd8049d19ec69a0a50275a092c74bb7f1e5a23f0879b4c85bb58d7d4d6aac8c65', NULL, '{}', NULL, '0:e2s1HQdm5ZoMPE6lHKANBXJm9dmpD_9LjejmO6GsUYg', 'rlczYiOABC2xvP49USTFW0zrYeExfd1E1Hs2NBw23TI');
INSERT INTO public.orpc_agent_audit VALUES (2, 2, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4d7-7083-a58e-4c51490787c4', NULL, 'd8049d19ec69a0a50275a092c74bb7f1e5a23f0879b4c85bb58d7d4d6aac8c65', '37e38810-9fc1-457d-a452-ff67bdffb6e0', '{"approvalId":"37e38810-9fc1-457d-a452-ff67bdffb6e0","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '1:rlczYiOABC2xvP49USTFW0zrYeExfd1E1Hs2NBw23TI', 'PHVPGyRToiKRTJjWHevEoxIxBR7_dJbhGlrDBRUNMaE');
INSERT INTO public.orpc_agent_audit VALUES (2, 3, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4ef-77a2-b3ee-6757440f4df7', NULL, '7a52afb4a6a502767368cf1683aa8b8cdd3ebf533c31e7b404f5136edfe9c949', NULL, '{}', NULL, '2:PHVPGyRToiKRTJjWHevEoxIxBR7_dJbhGlrDBRUNMaE', 'jX632EYOjU3zcHJoZw4PoXDQ7yJBHSHWeHfgAPGEQJY');
INSERT INTO public.orpc_agent_audit VALUES (2, 4, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4ef-77a2-b3ee-6757440f4df7', NULL, '7a52afb4a6a502767368cf1683aa8b8cdd3ebf533c31e7b404f5136edfe9c949', 'e66d898f-c141-4cde-bf8b-da34b0668315', '{"approvalId":"e66d898f-c141-4cde-bf8b-da34b0668315","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '3:jX632EYOjU3zcHJoZw4PoXDQ7yJBHSHWeHfgAPGEQJY', 'GXArBNkSQbMWxyNVX31-qMA3z0cbPZLAhoaOBF_0A08');
INSERT INTO public.orpc_agent_audit VALUES (2, 5, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4fc-706d-8711-cea637e63a8c', NULL, 'ec93b2153c6ce3611a6bf598518fb5987b70e907e484b1b65ddf5930fbe52abb', NULL, '{}', NULL, '4:GXArBNkSQbMWxyNVX31-qMA3z0cbPZLAhoaOBF_0A08', '1oTtHWXY5s9X1w3gXlTlxKLs8NLhUYKWPcUoyfcgBkM');
INSERT INTO public.orpc_agent_audit VALUES (2, 6, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4fc-706d-8711-cea637e63a8c', NULL, 'ec93b2153c6ce3611a6bf598518fb5987b70e907e484b1b65ddf5930fbe52abb', 'f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c', '{"approvalId":"f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '5:1oTtHWXY5s9X1w3gXlTlxKLs8NLhUYKWPcUoyfcgBkM', '3k6vUNWe8oWsvQ1PNq0V9qOR2nUvDhmOgez-EvBmNZE');
INSERT INTO public.orpc_agent_audit VALUES (2, 7, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b500-7a31-8d3a-2b4613bb7dd4', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', NULL, '{}', NULL, '6:3k6vUNWe8oWsvQ1PNq0V9qOR2nUvDhmOgez-EvBmNZE', 'cOfKQ39OISWW1CTz5fXFoaDvNCGNRcK1FwE38hJy0yk');
INSERT INTO public.orpc_agent_audit VALUES (2, 8, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b500-7a31-8d3a-2b4613bb7dd4', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', '7b9480aa-311f-414c-bf04-c81cf7d9bcb5', '{"approvalId":"7b9480aa-311f-414c-bf04-c81cf7d9bcb5","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '7:cOfKQ39OISWW1CTz5fXFoaDvNCGNRcK1FwE38hJy0yk', 'Ukt8t6o9r6vUdqByH8r2ZOptq315gTh-mostn64Hm2k');
INSERT INTO public.orpc_agent_audit VALUES (2, 9, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4d7-7083-a58e-4c51490787c4', NULL, 'd8049d19ec69a0a50275a092c74bb7f1e5a23f0879b4c85bb58d7d4d6aac8c65', '37e38810-9fc1-457d-a452-ff67bdffb6e0', '{"approvals":1,"minApprovers":1,"approvalId":"37e38810-9fc1-457d-a452-ff67bdffb6e0","approver":{"id":"manager","kind":"user"}}', NULL, '8:Ukt8t6o9r6vUdqByH8r2ZOptq315gTh-mostn64Hm2k', '4Qy7p8HRUb2kXy0OLbJ066DkGoSGYUU1PeME9PWaYjg');
INSERT INTO public.orpc_agent_audit VALUES (2, 10, 1767232800000, 'capability.rejected', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b4fc-706d-8711-cea637e63a8c', NULL, 'ec93b2153c6ce3611a6bf598518fb5987b70e907e484b1b65ddf5930fbe52abb', 'f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c', '{"approvalId":"f29e12e6-b9b0-47d2-9ba8-81e7bef56b0c","approver":{"id":"manager","kind":"user"}}', NULL, '9:4Qy7p8HRUb2kXy0OLbJ066DkGoSGYUU1PeME9PWaYjg', 'GYG9dQxdKb7dZs32mGKHfXaFg-kPdUFe3Dew8DrF7i4');
INSERT INTO public.orpc_agent_audit VALUES (2, 11, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b500-7a31-8d3a-2b4613bb7dd4', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', '7b9480aa-311f-414c-bf04-c81cf7d9bcb5', '{"approvals":1,"minApprovers":1,"approvalId":"7b9480aa-311f-414c-bf04-c81cf7d9bcb5","approver":{"id":"manager","kind":"user"}}', NULL, '10:GYG9dQxdKb7dZs32mGKHfXaFg-kPdUFe3Dew8DrF7i4', 'U08UerksUdZfMHf3cFK5dEH9P5zMoU7J_T88PXfPznM');
INSERT INTO public.orpc_agent_audit VALUES (2, 12, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b51a-7474-96f3-5224b34ed38c', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', '7b9480aa-311f-414c-bf04-c81cf7d9bcb5', '{"approvalId":"7b9480aa-311f-414c-bf04-c81cf7d9bcb5"}', NULL, '11:U08UerksUdZfMHf3cFK5dEH9P5zMoU7J_T88PXfPznM', 'JpQKHRjkA9SdcAFrms3h-Vryte084QbFhKsJwt5fbOc');
INSERT INTO public.orpc_agent_audit VALUES (2, 13, 1767232800000, 'capability.started', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b51a-7474-96f3-5224b34ed38c', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', '7b9480aa-311f-414c-bf04-c81cf7d9bcb5', '{"sideEffect":"write","risk":"high","policyDecisions":[],"approvalId":"7b9480aa-311f-414c-bf04-c81cf7d9bcb5"}', NULL, '12:JpQKHRjkA9SdcAFrms3h-Vryte084QbFhKsJwt5fbOc', '9rBeeTfbEr-FW3oxavnqNm1T_psAUbcLaPzYo1iKy-g');
INSERT INTO public.orpc_agent_audit VALUES (2, 14, 1767232800000, 'capability.completed', 'direct', 'customer_1', 'user', 'refund', '01a2d5ef-b51a-7474-96f3-5224b34ed38c', NULL, '23367a81c27f9f4beb1008941977c81ff1a5b8a227bbf52d7d829ae366ceb77e', NULL, '{"durationMs":4.135,"attempts":1}', NULL, '13:9rBeeTfbEr-FW3oxavnqNm1T_psAUbcLaPzYo1iKy-g', 'r53Ou_f8UBZKTlyZODOpuPuvn2gbN_GBD6r_QcLxdC0');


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
-- Data for Name: orpc_agent_outcomes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_outcomes VALUES (3600000, 1767225600000, 'completed', 1);
INSERT INTO public.orpc_agent_outcomes VALUES (60000, 1767229200000, 'completed', 1);
INSERT INTO public.orpc_agent_outcomes VALUES (3600000, 1767229200000, 'completed', 1);
INSERT INTO public.orpc_agent_outcomes VALUES (60000, 1767232800000, 'approval_requested', 4);
INSERT INTO public.orpc_agent_outcomes VALUES (3600000, 1767232800000, 'approval_requested', 4);
INSERT INTO public.orpc_agent_outcomes VALUES (60000, 1767232800000, 'completed', 1);
INSERT INTO public.orpc_agent_outcomes VALUES (3600000, 1767232800000, 'completed', 1);


--
-- Data for Name: orpc_agent_schema; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_schema VALUES (1);


--
-- Data for Name: orpc_agent_writers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_writers VALUES (2, 14, 'r53Ou_f8UBZKTlyZODOpuPuvn2gbN_GBD6r_QcLxdC0', 0, 'e2s1HQdm5ZoMPE6lHKANBXJm9dmpD_9LjejmO6GsUYg');
INSERT INTO public.orpc_agent_writers VALUES (1, 6, 'V3h9P2frUh7VQRwxeaug4EYbnN849bPQYUUoLMBqPT8', 3, '1fvHEqmLadLKNEt9mfn_JvySWWBkyqljS-57kx9a8T8');


--
-- Name: orpc_agent_approvals_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.orpc_agent_approvals_serial_seq', 4, true);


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
-- Name: orpc_agent_outcomes orpc_agent_outcomes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orpc_agent_outcomes
    ADD CONSTRAINT orpc_agent_outcomes_pkey PRIMARY KEY (span, at, outcome);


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
-- Name: orpc_agent_approvals_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_approvals_time ON public.orpc_agent_approvals USING btree (requested_at, serial);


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
-- Name: orpc_agent_audit_type; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_audit_type ON public.orpc_agent_audit USING btree (type, at, writer, seq);


--
-- Name: orpc_agent_counters_end; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orpc_agent_counters_end ON public.orpc_agent_counters USING btree (ends_at);


--
-- PostgreSQL database dump complete
--


