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
-- Name: orpc_agent_append_audit_172c34d8(integer, bigint, text, bigint, text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.orpc_agent_append_audit_172c34d8(integer, bigint, text, bigint, text, text) RETURNS TABLE(hash text)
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

INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (2, '9a14df59-caed-4ea4-adba-b07178bba54e', 'c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'pending', '[]', '{"id":"9a14df59-caed-4ea4-adba-b07178bba54e","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"pending\"]","rawInput":"[\"pending\"]","inputHash":"4b068c87f7d8b26d68dc72ebaf9c2c05abdf0bb04c9360c161e6f118b7657f85","idempotencyKey":"01a2d605-4184-7f73-b0b9-b02553b8c4e6","requestKey":"c461c32a16d4aec748bce0ba05dcab3f6b0ccd64c2555e7ccbd24994879834d0","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d605-4184-7f73-b0b9-b02553b8c4e6","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"4c1556d62ea14b6676454302d8315e46e651787bffed6b5d42023299c85fdec2"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (1, '9e9df8c8-7618-404f-a348-de0844385315', '215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'approved', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000,"comment":"Fine"}]', '{"id":"9e9df8c8-7618-404f-a348-de0844385315","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","rawInput":"[{\"at\":1,\"big\":2,\"bytes\":3,\"text\":5},[\"Date\",\"1970-01-01T00:00:00.005Z\"],[\"BigInt\",\"1180591620717411303424\"],[\"Uint8Array\",4],[\"ArrayBuffer\",\"AP8=\"],\"a\\u0000é😀\"]","inputHash":"adee8903d0f79a625f6c279fe3946ff4a4cad8085022d12513126abe20333b2e","idempotencyKey":"01a2d605-417f-73b9-b662-1ba4e33977c6","requestKey":"215d8631b32fdc71b6adc9fbb3029283b7655fdcee1466dc4a99cdf5de6a29dd","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d605-417f-73b9-b662-1ba4e33977c6","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"1dd88d33f2df5612114cf4b7ee175ed1607147ba6c444d9aa0f1651d86876faf"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (3, 'c6be5f3c-8244-45de-842e-30ff7f3a85e4', 'da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'rejected', '[{"status":"rejected","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"c6be5f3c-8244-45de-842e-30ff7f3a85e4","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"rejected\"]","rawInput":"[\"rejected\"]","inputHash":"ee714874ab2355cdc11309ec324907909d21133fde785c5ec5ad30e715f24235","idempotencyKey":"01a2d605-4189-7f66-b0d3-71393bbd3297","requestKey":"da8ce1a17edcf9c4d95b332daab314a067dad05d313bf8f626cef1e2c8f30f26","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d605-4189-7f66-b0d3-71393bbd3297","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"de32bc9de50cfe6fec50cdb361ce35a5a9ffb7f7b0a12a78d73eafecb3aea62d"}');
INSERT INTO public.orpc_agent_approvals OVERRIDING SYSTEM VALUE VALUES (4, '32b468ec-6c83-4e4a-b606-ea92435bcfa9', '9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146', 'customer_1', 'user', 'refund', NULL, 1767232800000, 3344032800000, 'consumed', '[{"status":"approved","approver":{"id":"manager","kind":"user"},"decidedAt":1767232800000}]', '{"id":"32b468ec-6c83-4e4a-b606-ea92435bcfa9","capabilityId":"refund","surface":"direct","actor":{"id":"customer_1","kind":"user"},"input":"[\"used\"]","rawInput":"[\"used\"]","inputHash":"19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565","idempotencyKey":"01a2d605-418a-73da-8ff2-e4bb2883ae71","requestKey":"9fac682107eaff226950fec229c8973e793f423248a7c0ce2ad0c941bc9af146","reasons":["This capability always needs approval."],"types":[],"minApprovers":1,"risk":"high","sideEffect":"write","executionId":"01a2d605-418a-73da-8ff2-e4bb2883ae71","requestedAt":1767232800000,"expiresAt":3344032800000,"seal":"91d5e58c88678a78d68659a31e5fbb5a35dc691c3ff15b387c34979bedc07642"}');


--
-- Data for Name: orpc_agent_audit; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_audit VALUES (1, 4, 1767229200000, 'capability.requested', 'direct', 'customer_1', 'user', 'spend', '01a2d605-4176-73ea-8bcc-4c29a5852f32', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4', NULL, '{}', '{"type":"capability.requested","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d605-4176-73ea-8bcc-4c29a5852f32","correlationId":"a\u0000b","inputHash":"a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4"}', '3:cQy9-COxVmn9ZRn5tPzZLPv3BbmIaC-YiKyDHShBjx0', 'Yd7aohrKTDcmICa_x5A9pd64lcjt-i1wOe_Eom6hx04');
INSERT INTO public.orpc_agent_audit VALUES (1, 5, 1767229200000, 'capability.started', 'direct', 'customer_1', 'user', 'spend', '01a2d605-4176-73ea-8bcc-4c29a5852f32', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4', NULL, '{"sideEffect":"write","risk":"high","policyDecisions":[]}', '{"type":"capability.started","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d605-4176-73ea-8bcc-4c29a5852f32","correlationId":"a\u0000b","inputHash":"a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4"}', '4:Yd7aohrKTDcmICa_x5A9pd64lcjt-i1wOe_Eom6hx04', 'FDMx_peCGcJ2YO0qDmt6biwPPKRaY8b7NCLqEKGa6QQ');
INSERT INTO public.orpc_agent_audit VALUES (1, 6, 1767229200000, 'capability.completed', 'direct', 'customer_1', 'user', 'spend', '01a2d605-4176-73ea-8bcc-4c29a5852f32', 'sha256:9db18af7360cd5d03bddf6a34395bcbe2a9a0c79ef7c495e5bd149c3c490defe', 'a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4', NULL, '{"durationMs":7.822,"attempts":1}', '{"type":"capability.completed","surface":"direct","actor":{"id":"customer_1","kind":"user"},"capabilityId":"spend","executionId":"01a2d605-4176-73ea-8bcc-4c29a5852f32","correlationId":"a\u0000b","inputHash":"a3baa8c117e2e4aef9acb883f2bcf895e1ea5aad370e01d9def5f2d8b392c5a4"}', '5:FDMx_peCGcJ2YO0qDmt6biwPPKRaY8b7NCLqEKGa6QQ', '1POql9p3xLGVlEquLFCuotnc_6PgF9nG2GcS-LPh7ss');
INSERT INTO public.orpc_agent_audit VALUES (2, 1, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-417f-73b9-b662-1ba4e33977c6', NULL, 'adee8903d0f79a625f6c279fe3946ff4a4cad8085022d12513126abe20333b2e', NULL, '{}', NULL, '0:ncoLWNtIuZur7E6gMIcH9aE5ra1TdSObiEoXflk5Fsc', '8xRn0ZqfCi3ewmJ-7-niDZltuc719fIMHpFuMnGQaW8');
INSERT INTO public.orpc_agent_audit VALUES (2, 2, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-417f-73b9-b662-1ba4e33977c6', NULL, 'adee8903d0f79a625f6c279fe3946ff4a4cad8085022d12513126abe20333b2e', '9e9df8c8-7618-404f-a348-de0844385315', '{"approvalId":"9e9df8c8-7618-404f-a348-de0844385315","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '1:8xRn0ZqfCi3ewmJ-7-niDZltuc719fIMHpFuMnGQaW8', 't8mWqJWqiyIX8dpzSnugA7_4vXpUZ-gySYAbjJndpiQ');
INSERT INTO public.orpc_agent_audit VALUES (2, 3, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4184-7f73-b0b9-b02553b8c4e6', NULL, '4b068c87f7d8b26d68dc72ebaf9c2c05abdf0bb04c9360c161e6f118b7657f85', NULL, '{}', NULL, '2:t8mWqJWqiyIX8dpzSnugA7_4vXpUZ-gySYAbjJndpiQ', 'AsIRvnsCf-8HTTAaLUBi2PKR7itm9mjSJjhSXFfdjRQ');
INSERT INTO public.orpc_agent_audit VALUES (2, 4, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4184-7f73-b0b9-b02553b8c4e6', NULL, '4b068c87f7d8b26d68dc72ebaf9c2c05abdf0bb04c9360c161e6f118b7657f85', '9a14df59-caed-4ea4-adba-b07178bba54e', '{"approvalId":"9a14df59-caed-4ea4-adba-b07178bba54e","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '3:AsIRvnsCf-8HTTAaLUBi2PKR7itm9mjSJjhSXFfdjRQ', 'qrpcHsKOUO8OK2RIei8Obhnj4Us6nVf3zALesnEP4yA');
INSERT INTO public.orpc_agent_audit VALUES (2, 5, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4189-7f66-b0d3-71393bbd3297', NULL, 'ee714874ab2355cdc11309ec324907909d21133fde785c5ec5ad30e715f24235', NULL, '{}', NULL, '4:qrpcHsKOUO8OK2RIei8Obhnj4Us6nVf3zALesnEP4yA', 'PYq2wGCk3jAKrnpRr2EK_79mtyqG1oscInEia1p-wEY');
INSERT INTO public.orpc_agent_audit VALUES (2, 6, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4189-7f66-b0d3-71393bbd3297', NULL, 'ee714874ab2355cdc11309ec324907909d21133fde785c5ec5ad30e715f24235', 'c6be5f3c-8244-45de-842e-30ff7f3a85e4', '{"approvalId":"c6be5f3c-8244-45de-842e-30ff7f3a85e4","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '5:PYq2wGCk3jAKrnpRr2EK_79mtyqG1oscInEia1p-wEY', 'D7w9s8D2oDOOlMQfOVlPU32-bs4T1CC09si3zxAnx4Q');
INSERT INTO public.orpc_agent_audit VALUES (2, 7, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-418a-73da-8ff2-e4bb2883ae71', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', NULL, '{}', NULL, '6:D7w9s8D2oDOOlMQfOVlPU32-bs4T1CC09si3zxAnx4Q', 'gDZLbFEXmkeHI5fMvfyJo7CjgnjCyWl95fafk32Ejv0');
INSERT INTO public.orpc_agent_audit VALUES (2, 8, 1767232800000, 'capability.approval_requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-418a-73da-8ff2-e4bb2883ae71', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', '32b468ec-6c83-4e4a-b606-ea92435bcfa9', '{"approvalId":"32b468ec-6c83-4e4a-b606-ea92435bcfa9","types":[],"minApprovers":1,"repeated":false,"policyDecisions":[]}', NULL, '7:gDZLbFEXmkeHI5fMvfyJo7CjgnjCyWl95fafk32Ejv0', 'H5S032Q0aOuIJNx0N6iC9YNu3K1Mzb50ma9h3qvgw1M');
INSERT INTO public.orpc_agent_audit VALUES (2, 9, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2d605-417f-73b9-b662-1ba4e33977c6', NULL, 'adee8903d0f79a625f6c279fe3946ff4a4cad8085022d12513126abe20333b2e', '9e9df8c8-7618-404f-a348-de0844385315', '{"approvals":1,"minApprovers":1,"approvalId":"9e9df8c8-7618-404f-a348-de0844385315","approver":{"id":"manager","kind":"user"}}', NULL, '8:H5S032Q0aOuIJNx0N6iC9YNu3K1Mzb50ma9h3qvgw1M', 'FdpNu9p_RC7IExZW1qQ4xH567AKy3rGICZQI9MGnDik');
INSERT INTO public.orpc_agent_audit VALUES (2, 10, 1767232800000, 'capability.rejected', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4189-7f66-b0d3-71393bbd3297', NULL, 'ee714874ab2355cdc11309ec324907909d21133fde785c5ec5ad30e715f24235', 'c6be5f3c-8244-45de-842e-30ff7f3a85e4', '{"approvalId":"c6be5f3c-8244-45de-842e-30ff7f3a85e4","approver":{"id":"manager","kind":"user"}}', NULL, '9:FdpNu9p_RC7IExZW1qQ4xH567AKy3rGICZQI9MGnDik', 'cd7UlAfvjGmF9GL76V-E4oNxvbqfNlHclWJ2eNnleN8');
INSERT INTO public.orpc_agent_audit VALUES (2, 11, 1767232800000, 'capability.approved', 'direct', 'customer_1', 'user', 'refund', '01a2d605-418a-73da-8ff2-e4bb2883ae71', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', '32b468ec-6c83-4e4a-b606-ea92435bcfa9', '{"approvals":1,"minApprovers":1,"approvalId":"32b468ec-6c83-4e4a-b606-ea92435bcfa9","approver":{"id":"manager","kind":"user"}}', NULL, '10:cd7UlAfvjGmF9GL76V-E4oNxvbqfNlHclWJ2eNnleN8', 'p_NpBBCrjTiMNjHF7EZz90w1bdxemuuMFUAU6Tq0XRY');
INSERT INTO public.orpc_agent_audit VALUES (2, 12, 1767232800000, 'capability.requested', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4194-70de-a44a-d26b2de280e0', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', '32b468ec-6c83-4e4a-b606-ea92435bcfa9', '{"approvalId":"32b468ec-6c83-4e4a-b606-ea92435bcfa9"}', NULL, '11:p_NpBBCrjTiMNjHF7EZz90w1bdxemuuMFUAU6Tq0XRY', 'iO5oM8xmGZPnoEoCiLz3vhDzsT-zAN4jbIP_6seyXzs');
INSERT INTO public.orpc_agent_audit VALUES (2, 13, 1767232800000, 'capability.started', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4194-70de-a44a-d26b2de280e0', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', '32b468ec-6c83-4e4a-b606-ea92435bcfa9', '{"sideEffect":"write","risk":"high","policyDecisions":[],"approvalId":"32b468ec-6c83-4e4a-b606-ea92435bcfa9"}', NULL, '12:iO5oM8xmGZPnoEoCiLz3vhDzsT-zAN4jbIP_6seyXzs', 'xwXXsIfYdQmQ1p2ayp11p3spXXfV3znthO015oNPn7M');
INSERT INTO public.orpc_agent_audit VALUES (2, 14, 1767232800000, 'capability.completed', 'direct', 'customer_1', 'user', 'refund', '01a2d605-4194-70de-a44a-d26b2de280e0', NULL, '19e7a17dfb7b4921afcb42d46469e37d7245b86a259060db40d722d4cae53565', NULL, '{"durationMs":11.761,"attempts":1}', NULL, '13:xwXXsIfYdQmQ1p2ayp11p3spXXfV3znthO015oNPn7M', 'Bw1LN5JKz_S-JXs9LvAaccf3LXK-boZXFfpztM9zYgs');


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
-- Data for Name: orpc_agent_schema; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_schema VALUES (1);


--
-- Data for Name: orpc_agent_writers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orpc_agent_writers VALUES (2, 14, 'Bw1LN5JKz_S-JXs9LvAaccf3LXK-boZXFfpztM9zYgs', 0, 'ncoLWNtIuZur7E6gMIcH9aE5ra1TdSObiEoXflk5Fsc');
INSERT INTO public.orpc_agent_writers VALUES (1, 6, '1POql9p3xLGVlEquLFCuotnc_6PgF9nG2GcS-LPh7ss', 3, 'cQy9-COxVmn9ZRn5tPzZLPv3BbmIaC-YiKyDHShBjx0');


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


