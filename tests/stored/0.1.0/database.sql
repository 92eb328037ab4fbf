--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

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
-- Name: meta; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA meta;


--
-- Name: kbart_kind; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.kbart_kind AS ENUM (
    'version',
    'repeat',
    'again'
);


--
-- Name: kbart_status; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.kbart_status AS ENUM (
    'checking',
    'held',
    'refused',
    'published'
);


--
-- Name: record_load_state; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.record_load_state AS ENUM (
    'open',
    'committed',
    'abandoned'
);


--
-- Name: batch_record(bytea, integer); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.batch_record(data bytea, index integer) RETURNS TABLE(start integer, size integer)
    LANGUAGE sql IMMUTABLE
    AS $$
  SELECT (bounds >> 32)::int, ((bounds & 4294967295) - (bounds >> 32))::int
  FROM (SELECT ('x' || encode(substring(data FROM 6 + 4 * index FOR 8), 'hex'))::bit(64)::bigint AS bounds OFFSET 0) b
$$;


--
-- Name: iso(timestamp with time zone); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.iso(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    AS $$ SELECT to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: migrations; Type: TABLE; Schema: meta; Owner: -
--

CREATE TABLE meta.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);


--
-- Name: migrations_id_seq; Type: SEQUENCE; Schema: meta; Owner: -
--

CREATE SEQUENCE meta.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: migrations_id_seq; Type: SEQUENCE OWNED BY; Schema: meta; Owner: -
--

ALTER SEQUENCE meta.migrations_id_seq OWNED BY meta.migrations.id;


--
-- Name: alert; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert (
    id integer NOT NULL,
    open_key text,
    kind text NOT NULL,
    subject text NOT NULL,
    group_name text,
    title text NOT NULL,
    detail text NOT NULL,
    path text NOT NULL,
    began_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    fired_at timestamp(3) with time zone,
    resolved_at timestamp(3) with time zone
);


--
-- Name: alert_channel; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert_channel (
    id integer NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    enabled boolean NOT NULL,
    groups text[],
    sources boolean NOT NULL,
    sealed_target text NOT NULL,
    lease_until timestamp(3) with time zone,
    retry_at timestamp(3) with time zone,
    failures integer DEFAULT 0 NOT NULL,
    last_error text,
    last_sent_at timestamp(3) with time zone
);


--
-- Name: alert_channel_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.alert_channel_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: alert_channel_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.alert_channel_id_seq OWNED BY public.alert_channel.id;


--
-- Name: alert_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.alert_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: alert_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.alert_id_seq OWNED BY public.alert.id;


--
-- Name: alert_notice; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert_notice (
    id bigint NOT NULL,
    alert_id integer NOT NULL,
    channel_id integer NOT NULL,
    event text NOT NULL,
    sent_at timestamp(3) with time zone
);


--
-- Name: alert_notice_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.alert_notice_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: alert_notice_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.alert_notice_id_seq OWNED BY public.alert_notice.id;


--
-- Name: alert_settings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert_settings (
    id integer DEFAULT 1 NOT NULL,
    settings jsonb NOT NULL
);


--
-- Name: alert_thresholds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert_thresholds (
    group_id integer NOT NULL,
    settings jsonb NOT NULL
);


--
-- Name: allowance; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.allowance (
    topic_id integer NOT NULL,
    messages double precision NOT NULL,
    counted_at timestamp(6) with time zone NOT NULL
);


--
-- Name: api_key; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.api_key (
    id integer NOT NULL,
    name text NOT NULL,
    hash text NOT NULL,
    prefix text NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    last_used_at timestamp(3) with time zone,
    revoked_at timestamp(3) with time zone,
    created_by text DEFAULT ''::text NOT NULL,
    permissions text[] DEFAULT ARRAY[]::text[],
    topics text[] DEFAULT ARRAY[]::text[]
);


--
-- Name: api_key_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.api_key_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: api_key_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.api_key_id_seq OWNED BY public.api_key.id;


--
-- Name: audit_entry; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_entry (
    id bigint NOT NULL,
    "time" timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    actor_type text NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    resource text NOT NULL,
    before json,
    after json
);


--
-- Name: audit_entry_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.audit_entry_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: audit_entry_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.audit_entry_id_seq OWNED BY public.audit_entry.id;


--
-- Name: auth_account; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.auth_account (
    id text NOT NULL,
    account_id text NOT NULL,
    provider_id text NOT NULL,
    user_id text NOT NULL,
    access_token text,
    refresh_token text,
    id_token text,
    access_token_expires_at timestamp(3) with time zone,
    refresh_token_expires_at timestamp(3) with time zone,
    scope text,
    password text,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    updated_at timestamp(3) with time zone NOT NULL
);


--
-- Name: auth_rate_limit; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.auth_rate_limit (
    id text NOT NULL,
    key text NOT NULL,
    count integer NOT NULL,
    last_request bigint NOT NULL
);


--
-- Name: auth_session; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.auth_session (
    id text NOT NULL,
    token text NOT NULL,
    user_id text NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    ip_address text,
    user_agent text,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    updated_at timestamp(3) with time zone NOT NULL
);


--
-- Name: auth_user; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.auth_user (
    id text NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    email_verified boolean DEFAULT false NOT NULL,
    image text,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    updated_at timestamp(3) with time zone NOT NULL,
    bodies boolean DEFAULT false NOT NULL,
    role text DEFAULT 'viewer'::text NOT NULL
);


--
-- Name: auth_verification; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.auth_verification (
    id text NOT NULL,
    identifier text NOT NULL,
    value text NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    updated_at timestamp(3) with time zone NOT NULL
);


--
-- Name: batch; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batch (
    id bigint NOT NULL,
    topic_id integer NOT NULL,
    queue integer NOT NULL,
    end_offset bigint,
    count integer NOT NULL,
    "time" timestamp(3) with time zone NOT NULL,
    stage uuid,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.batch ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: batch_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.batch_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: batch_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.batch_id_seq OWNED BY public.batch.id;


--
-- Name: consumer_group; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.consumer_group (
    id integer NOT NULL,
    name text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: consumer_group_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.consumer_group_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: consumer_group_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.consumer_group_id_seq OWNED BY public.consumer_group.id;


--
-- Name: cursor; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cursor (
    subscription_id integer NOT NULL,
    queue integer NOT NULL,
    start_offset bigint NOT NULL,
    next_offset bigint NOT NULL,
    unfinished bigint[] DEFAULT ARRAY[]::bigint[],
    rate double precision DEFAULT 0 NOT NULL,
    known_from bigint
);


--
-- Name: dataset; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dataset (
    id integer NOT NULL,
    name text,
    description text NOT NULL,
    publisher text NOT NULL,
    record_type text,
    periodicity text NOT NULL,
    active boolean NOT NULL,
    topic text NOT NULL,
    time_limit_minutes double precision NOT NULL,
    handler_type text NOT NULL,
    handler text NOT NULL,
    mapping json,
    kbart json,
    discover_at timestamp(3) with time zone,
    asked_by text,
    discovered_at timestamp(3) with time zone,
    discovery_error text,
    failures integer DEFAULT 0 NOT NULL,
    found integer DEFAULT 0 NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    lease_until timestamp(3) with time zone,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: dataset_file; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dataset_file (
    id uuid NOT NULL,
    name text NOT NULL,
    keep_until timestamp(3) with time zone NOT NULL
);


--
-- Name: dataset_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dataset_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dataset_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dataset_id_seq OWNED BY public.dataset.id;


--
-- Name: dataset_instance; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dataset_instance (
    id integer NOT NULL,
    dataset_id integer NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    url text,
    file_id uuid,
    access text,
    mapping json,
    kbart json,
    periodicity text NOT NULL,
    expires date,
    incremental boolean DEFAULT false NOT NULL,
    found_key text,
    found_at text,
    found_stamp text,
    due_at timestamp(3) with time zone,
    processed_at timestamp(3) with time zone,
    memory json,
    failures integer DEFAULT 0 NOT NULL,
    last_run_id uuid,
    leaving boolean DEFAULT false NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: dataset_instance_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dataset_instance_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dataset_instance_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dataset_instance_id_seq OWNED BY public.dataset_instance.id;


--
-- Name: dataset_record; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dataset_record (
    load_id integer NOT NULL,
    "position" integer NOT NULL,
    id uuid NOT NULL,
    instance_id integer NOT NULL,
    digest text NOT NULL,
    earlier text,
    sheet text NOT NULL,
    "row" integer NOT NULL,
    gone boolean DEFAULT false NOT NULL,
    reference uuid,
    parents uuid[],
    children uuid[],
    data text NOT NULL
);


--
-- Name: dataset_run; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dataset_run (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    dataset_id integer NOT NULL,
    instance_id integer,
    instance_name text,
    kind text NOT NULL,
    status text DEFAULT 'queued'::text NOT NULL,
    asked_by text,
    force boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    phase text,
    progress double precision DEFAULT 0 NOT NULL,
    reason text,
    url text,
    file_name text,
    file_size bigint,
    counts json,
    warnings json,
    topic text,
    published integer DEFAULT 0 NOT NULL,
    ranges json,
    upload_id uuid,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    started_at timestamp(3) with time zone,
    finished_at timestamp(3) with time zone
);


--
-- Name: dataset_run_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dataset_run_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dataset_run_serial_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dataset_run_serial_seq OWNED BY public.dataset_run.serial;


--
-- Name: dead_letter; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dead_letter (
    id bigint NOT NULL,
    subscription_id integer NOT NULL,
    queue integer NOT NULL,
    "offset" bigint NOT NULL,
    key text,
    lane text,
    holds_lane boolean NOT NULL,
    cause text NOT NULL,
    attempts jsonb NOT NULL,
    message bytea NOT NULL,
    message_time timestamp(3) with time zone NOT NULL,
    died_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: dead_letter_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dead_letter_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dead_letter_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dead_letter_id_seq OWNED BY public.dead_letter.id;


--
-- Name: delayed_message; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.delayed_message (
    id bigint NOT NULL,
    topic_id integer NOT NULL,
    due_at timestamp(3) with time zone NOT NULL,
    occurrence integer DEFAULT 0 NOT NULL,
    repeat jsonb,
    key text,
    message bytea NOT NULL
);


--
-- Name: delayed_message_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.delayed_message_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: delayed_message_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.delayed_message_id_seq OWNED BY public.delayed_message.id;


--
-- Name: deleted_topic; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deleted_topic (
    id integer NOT NULL
);


--
-- Name: demo; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.demo (
    id integer DEFAULT 1 NOT NULL,
    prefix text NOT NULL,
    ready boolean DEFAULT false NOT NULL,
    simulator_port integer NOT NULL,
    endpoint_port integer NOT NULL,
    sealed_key text NOT NULL,
    made jsonb DEFAULT '[]'::jsonb NOT NULL
);


--
-- Name: dosis_upload; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dosis_upload (
    subscription_id integer NOT NULL,
    dossier text NOT NULL,
    queue integer NOT NULL,
    "offset" bigint NOT NULL,
    upload_id uuid NOT NULL,
    uploaded_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: file_chunk; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.file_chunk (
    file_id uuid NOT NULL,
    "position" integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.file_chunk ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: idempotency_key; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_key (
    topic_id integer NOT NULL,
    key text NOT NULL,
    fingerprint text NOT NULL,
    receipt jsonb,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: installation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.installation (
    id integer DEFAULT 1 NOT NULL,
    redis_prefix text NOT NULL,
    key_fingerprint text NOT NULL
);


--
-- Name: invitation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.invitation (
    email text NOT NULL,
    hash text NOT NULL,
    role text,
    bodies boolean DEFAULT false NOT NULL,
    invited_by text NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
);


--
-- Name: kafka_partition; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.kafka_partition (
    source_id integer NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    fault text
);


--
-- Name: kafka_source; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.kafka_source (
    id integer NOT NULL,
    name text NOT NULL,
    sealed text NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    busy_until timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    cluster text,
    start_at text NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    last_error text,
    appended bigint DEFAULT 0 NOT NULL,
    echoes bigint DEFAULT 0 NOT NULL,
    missed bigint DEFAULT 0 NOT NULL,
    missed_at timestamp(3) with time zone,
    appended_at timestamp(3) with time zone,
    ranges json DEFAULT '[]'::json NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: kafka_source_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.kafka_source_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: kafka_source_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.kafka_source_id_seq OWNED BY public.kafka_source.id;


--
-- Name: kbart_block; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.kbart_block (
    upload_id uuid NOT NULL,
    epoch integer NOT NULL,
    kind text NOT NULL,
    start integer NOT NULL,
    count integer NOT NULL,
    data text NOT NULL,
    keys text NOT NULL
);
ALTER TABLE ONLY public.kbart_block ALTER COLUMN data SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.kbart_block ALTER COLUMN keys SET STORAGE EXTERNAL;


--
-- Name: kbart_upload; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.kbart_upload (
    id uuid NOT NULL,
    file_id uuid,
    file_name text NOT NULL,
    provider text NOT NULL,
    zone text NOT NULL,
    package text NOT NULL,
    date text NOT NULL,
    force boolean NOT NULL,
    topic text NOT NULL,
    status public.kbart_status DEFAULT 'checking'::public.kbart_status NOT NULL,
    reason text,
    rows_read integer DEFAULT 0 NOT NULL,
    rows_published integer DEFAULT 0 NOT NULL,
    rows_rejected integer DEFAULT 0 NOT NULL,
    progress double precision DEFAULT 0 NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    lease_until timestamp(3) with time zone,
    uploaded_by text NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    finished_at timestamp(6) with time zone,
    accepted text[] DEFAULT ARRAY[]::text[],
    added integer DEFAULT 0 NOT NULL,
    bypass boolean DEFAULT false NOT NULL,
    changed integer DEFAULT 0 NOT NULL,
    columns text[] DEFAULT ARRAY[]::text[],
    copy_of uuid,
    date_order text,
    encoding text,
    error_topic text NOT NULL,
    faults_sent boolean DEFAULT false NOT NULL,
    fingerprint text,
    holds text[] DEFAULT ARRAY[]::text[],
    is_current boolean DEFAULT false NOT NULL,
    kept_epoch integer DEFAULT 0 NOT NULL,
    kind public.kbart_kind DEFAULT 'version'::public.kbart_kind NOT NULL,
    name_pattern text DEFAULT ''::text NOT NULL,
    package_id text NOT NULL,
    previous_id uuid,
    profile text DEFAULT 'standard'::text NOT NULL,
    released_by text,
    removed integer DEFAULT 0 NOT NULL,
    report jsonb,
    sheet text,
    titles integer DEFAULT 0 NOT NULL,
    withdrawn_by text,
    placed jsonb DEFAULT '[]'::jsonb NOT NULL
);


--
-- Name: mark; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mark (
    subscription_id integer NOT NULL,
    queue integer NOT NULL,
    first_offset bigint NOT NULL,
    outcome text NOT NULL,
    cause text NOT NULL,
    bits bit(4096) NOT NULL
);


--
-- Name: parked; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.parked (
    subscription_id integer NOT NULL,
    lane text NOT NULL,
    queue integer NOT NULL,
    first_offset bigint NOT NULL,
    count integer NOT NULL,
    offsets bigint[]
);


--
-- Name: partner; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.partner (
    id uuid NOT NULL,
    name text,
    ico text,
    dic text
);


--
-- Name: poll; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.poll (
    poller_id integer NOT NULL,
    number bigint NOT NULL,
    topic text NOT NULL,
    started_at timestamp(3) with time zone NOT NULL,
    ended_at timestamp(3) with time zone NOT NULL,
    pages integer NOT NULL,
    items integer NOT NULL,
    repeats integer NOT NULL,
    cursor_before text NOT NULL,
    cursor_after text NOT NULL,
    ranges jsonb NOT NULL,
    cause text,
    answer text
);


--
-- Name: polled_item; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.polled_item (
    poller_id integer NOT NULL,
    fingerprint uuid NOT NULL,
    mark numeric(65,30) NOT NULL
);


--
-- Name: poller; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.poller (
    id integer NOT NULL,
    name text NOT NULL,
    topic text NOT NULL,
    sealed_settings text NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    status text DEFAULT 'active'::text NOT NULL,
    "position" jsonb DEFAULT '{}'::jsonb NOT NULL,
    errors integer DEFAULT 0 NOT NULL,
    last_error jsonb,
    held boolean DEFAULT false NOT NULL,
    asked boolean DEFAULT false NOT NULL,
    items bigint DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    lease_until timestamp(3) with time zone,
    next_poll_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    last_poll_at timestamp(3) with time zone,
    last_item_at timestamp(3) with time zone
);


--
-- Name: poller_defaults; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.poller_defaults (
    id integer DEFAULT 1 NOT NULL,
    delay_ms integer NOT NULL
);


--
-- Name: poller_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.poller_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: poller_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.poller_id_seq OWNED BY public.poller.id;


--
-- Name: process; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.process (
    id uuid NOT NULL,
    role text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    address text,
    started_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    seen_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    stopped_at timestamp(3) with time zone,
    memory_bytes bigint NOT NULL,
    cpu double precision NOT NULL,
    duties jsonb NOT NULL
);


--
-- Name: pull_answer; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.pull_answer (
    id bigint NOT NULL,
    offer_id text NOT NULL,
    verdicts json NOT NULL
);


--
-- Name: pull_answer_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE UNLOGGED SEQUENCE public.pull_answer_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: pull_answer_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.pull_answer_id_seq OWNED BY public.pull_answer.id;


--
-- Name: pull_consumer; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pull_consumer (
    subscription_id integer NOT NULL,
    name text NOT NULL,
    address text NOT NULL,
    actor text NOT NULL,
    received bigint DEFAULT 0 NOT NULL,
    first_seen_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    last_seen_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: pull_offer; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.pull_offer (
    id text NOT NULL,
    place bigint NOT NULL,
    subscription_id integer NOT NULL,
    epoch bigint NOT NULL,
    count integer NOT NULL,
    taken integer DEFAULT 0 NOT NULL,
    expired integer DEFAULT 0 NOT NULL,
    data bytea NOT NULL,
    bounds integer[]
);
ALTER TABLE ONLY public.pull_offer ALTER COLUMN data SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.pull_offer ALTER COLUMN bounds SET STORAGE EXTERNAL;


--
-- Name: pull_offer_place_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE UNLOGGED SEQUENCE public.pull_offer_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: pull_offer_place_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.pull_offer_place_seq OWNED BY public.pull_offer.place;


--
-- Name: pull_pace; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.pull_pace (
    subscription_id integer NOT NULL,
    max_tps double precision NOT NULL,
    next_at double precision DEFAULT 0 NOT NULL
);


--
-- Name: queue_head; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.queue_head (
    topic_id integer NOT NULL,
    queue integer NOT NULL,
    first_offset bigint DEFAULT 0 NOT NULL,
    next_offset bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    last_time timestamp(3) with time zone
);


--
-- Name: record_finding; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.record_finding (
    load_id integer NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    data text NOT NULL
);


--
-- Name: record_load; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.record_load (
    id integer NOT NULL,
    dataset_id integer NOT NULL,
    run_id uuid NOT NULL,
    file_name text NOT NULL,
    state public.record_load_state DEFAULT 'open'::public.record_load_state NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: record_load_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.record_load_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: record_load_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.record_load_id_seq OWNED BY public.record_load.id;


--
-- Name: record_set; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.record_set (
    dataset_id integer NOT NULL,
    publisher text NOT NULL,
    fields text[] DEFAULT ARRAY[]::text[],
    current integer DEFAULT 0 NOT NULL,
    gone integer DEFAULT 0 NOT NULL
);


--
-- Name: refresh_token; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.refresh_token (
    id text NOT NULL,
    sealed text NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    rotated_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    leased_until timestamp(3) with time zone
);


--
-- Name: retry; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.retry (
    subscription_id integer NOT NULL,
    queue integer NOT NULL,
    "offset" bigint NOT NULL,
    lane text,
    due_at timestamp(3) with time zone NOT NULL,
    sends integer DEFAULT 0 NOT NULL,
    errors integer DEFAULT 0 NOT NULL,
    deferrals integer DEFAULT 0 NOT NULL,
    attempts jsonb DEFAULT '[]'::jsonb NOT NULL,
    message bytea,
    message_time timestamp(3) with time zone,
    adopted boolean DEFAULT true NOT NULL
);


--
-- Name: script; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.script (
    id integer NOT NULL,
    name text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    version integer NOT NULL
);


--
-- Name: script_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.script_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: script_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.script_id_seq OWNED BY public.script.id;


--
-- Name: script_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.script_version (
    script_id integer NOT NULL,
    version integer NOT NULL,
    source text NOT NULL,
    note text NOT NULL,
    saved_by text NOT NULL,
    saved_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: sign_in_provider; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sign_in_provider (
    id integer DEFAULT 1 NOT NULL,
    sealed text NOT NULL
);


--
-- Name: stored_file; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stored_file (
    id uuid NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    sha256 text,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: subscription; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.subscription (
    id integer NOT NULL,
    group_id integer NOT NULL,
    topic_id integer NOT NULL,
    settings json NOT NULL,
    sealed_sink text NOT NULL,
    running boolean DEFAULT false NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    lease_until timestamp(3) with time zone,
    due_at timestamp(3) with time zone,
    next_send_at timestamp(3) with time zone,
    down_since timestamp(3) with time zone,
    failure_streak integer DEFAULT 0 NOT NULL,
    last_failure jsonb,
    inflow double precision DEFAULT 0 NOT NULL,
    delivered bigint DEFAULT 0 NOT NULL,
    filtered bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    failures bigint DEFAULT 0 NOT NULL,
    carried bigint DEFAULT 0 NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    filtered_by jsonb DEFAULT '{}'::jsonb NOT NULL
);


--
-- Name: subscription_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.subscription_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: subscription_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.subscription_id_seq OWNED BY public.subscription.id;


--
-- Name: topic; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.topic (
    id integer NOT NULL,
    name text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    queues integer NOT NULL,
    created_at timestamp(3) with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL,
    delayed boolean DEFAULT false NOT NULL,
    rate_limit integer,
    retention_hours double precision DEFAULT 168
);


--
-- Name: topic_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.topic_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: topic_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.topic_id_seq OWNED BY public.topic.id;


--
-- Name: totals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.totals (
    id integer DEFAULT 1 NOT NULL,
    "time" timestamp(3) with time zone NOT NULL,
    published bigint NOT NULL,
    delivered bigint NOT NULL,
    failures bigint NOT NULL
);


--
-- Name: traffic; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.traffic (
    step integer NOT NULL,
    "time" timestamp(3) with time zone NOT NULL,
    seconds double precision NOT NULL,
    published bigint NOT NULL,
    delivered bigint NOT NULL,
    failures bigint NOT NULL,
    lag bigint NOT NULL
);


--
-- Name: migrations id; Type: DEFAULT; Schema: meta; Owner: -
--

ALTER TABLE ONLY meta.migrations ALTER COLUMN id SET DEFAULT nextval('meta.migrations_id_seq'::regclass);


--
-- Name: alert id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert ALTER COLUMN id SET DEFAULT nextval('public.alert_id_seq'::regclass);


--
-- Name: alert_channel id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_channel ALTER COLUMN id SET DEFAULT nextval('public.alert_channel_id_seq'::regclass);


--
-- Name: alert_notice id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notice ALTER COLUMN id SET DEFAULT nextval('public.alert_notice_id_seq'::regclass);


--
-- Name: api_key id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_key ALTER COLUMN id SET DEFAULT nextval('public.api_key_id_seq'::regclass);


--
-- Name: audit_entry id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_entry ALTER COLUMN id SET DEFAULT nextval('public.audit_entry_id_seq'::regclass);


--
-- Name: batch id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch ALTER COLUMN id SET DEFAULT nextval('public.batch_id_seq'::regclass);


--
-- Name: consumer_group id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.consumer_group ALTER COLUMN id SET DEFAULT nextval('public.consumer_group_id_seq'::regclass);


--
-- Name: dataset id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset ALTER COLUMN id SET DEFAULT nextval('public.dataset_id_seq'::regclass);


--
-- Name: dataset_instance id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_instance ALTER COLUMN id SET DEFAULT nextval('public.dataset_instance_id_seq'::regclass);


--
-- Name: dataset_run serial; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_run ALTER COLUMN serial SET DEFAULT nextval('public.dataset_run_serial_seq'::regclass);


--
-- Name: dead_letter id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dead_letter ALTER COLUMN id SET DEFAULT nextval('public.dead_letter_id_seq'::regclass);


--
-- Name: delayed_message id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.delayed_message ALTER COLUMN id SET DEFAULT nextval('public.delayed_message_id_seq'::regclass);


--
-- Name: kafka_source id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kafka_source ALTER COLUMN id SET DEFAULT nextval('public.kafka_source_id_seq'::regclass);


--
-- Name: poller id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.poller ALTER COLUMN id SET DEFAULT nextval('public.poller_id_seq'::regclass);


--
-- Name: pull_answer id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_answer ALTER COLUMN id SET DEFAULT nextval('public.pull_answer_id_seq'::regclass);


--
-- Name: pull_offer place; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_offer ALTER COLUMN place SET DEFAULT nextval('public.pull_offer_place_seq'::regclass);


--
-- Name: record_load id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.record_load ALTER COLUMN id SET DEFAULT nextval('public.record_load_id_seq'::regclass);


--
-- Name: script id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.script ALTER COLUMN id SET DEFAULT nextval('public.script_id_seq'::regclass);


--
-- Name: subscription id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscription ALTER COLUMN id SET DEFAULT nextval('public.subscription_id_seq'::regclass);


--
-- Name: topic id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.topic ALTER COLUMN id SET DEFAULT nextval('public.topic_id_seq'::regclass);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: meta; Owner: -
--

INSERT INTO meta.migrations VALUES (1, '1798857026597_initial', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (2, '1798861184197_topic_limits_delay_retention', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (3, '1798861292108_pull', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (4, '1798861410304_kbart_versions', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (5, '1798861492021_pipeline', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (6, '1798867134323_audit', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (7, '1798867564468_pollers', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (8, '1798867718100_trace_and_alerts', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (9, '1798867776772_outbound', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (10, '1798867858980_datasets', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (11, '1798867882915_access', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (12, '1798868103860_records', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (13, '1798868287420_kafka_sources', '2027-01-02 06:43:55.625896');
INSERT INTO meta.migrations VALUES (14, '1798870220462_demo', '2027-01-02 06:43:55.625896');


--
-- Data for Name: alert; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alert VALUES (1, 'dead-letters billing/orders', 'dead-letters', 'billing/orders', 'billing', 'orders → billing: New dead letters', '1 dead letter in the last hour, and 1 in all.', '/dead-letters?group=billing&topic=orders', '2027-01-02 06:44:12.133+00', '2027-01-02 06:44:12.133+00', NULL);


--
-- Data for Name: alert_channel; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alert_channel VALUES (1, 'ops', '', false, '{}', true, 'v1.jeEo9gh_g6lFsufi2FHczpHf3qRZTTyUOwkX6bHSwm8haYX0Mj-f-4MmhDDSUOmk0M3coMT1RAuIidfne3MqzrKsLLRB3Qeg9dVQsVp-1X0DjQ', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: alert_notice; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: alert_settings; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alert_settings VALUES (1, '{"lag": 123, "pollers": true, "failedRuns": true, "lagSeconds": 300, "deadLetters": 1, "downSeconds": 60, "heldUploads": true, "kafkaSources": true, "oldestSeconds": 1800, "pollerSilentHours": 24}');


--
-- Data for Name: alert_thresholds; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alert_thresholds VALUES (1, '{"lag": 45}');


--
-- Data for Name: allowance; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: api_key; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.api_key VALUES (1, 'shop', 'e1a34f9d9ce041a6bbe4e4db57c907c4d5f4c6f9dabff116928169bddce9a1d7', 'mr_acfc8a', '2027-01-02 06:44:17.826+00', NULL, NULL, 'MILLRACE_ADMIN_KEY', '{read,publish}', '{orders}');


--
-- Data for Name: audit_entry; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_entry VALUES (1, '2027-01-02 06:44:03.739+00', 'key', 'MILLRACE_ADMIN_KEY', 'topic.create', 'orders', NULL, '{"description":"Objednávky","queues":2,"delayed":false,"retentionHours":null,"rateLimit":null}');
INSERT INTO public.audit_entry VALUES (2, '2027-01-02 06:44:04.064+00', 'key', 'MILLRACE_ADMIN_KEY', 'script.create', 'not-three', NULL, '{"version":1,"description":"","source":"true"}');
INSERT INTO public.audit_entry VALUES (3, '2027-01-02 06:44:04.226+00', 'key', 'MILLRACE_ADMIN_KEY', 'script.update', 'not-three', '{"version":1,"description":"","source":"true"}', '{"version":2,"description":"","source":"n !== 3"}');
INSERT INTO public.audit_entry VALUES (4, '2027-01-02 06:44:04.375+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'billing', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (5, '2027-01-02 06:44:04.512+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'billing/orders', NULL, '{"sink":{"type":"http","urls":["http://127.0.0.1:36557/… (b57198)"],"style":"body","auth":{"type":"none"},"method":"POST","queryParams":{},"headers":{},"propertyHeaders":[],"secret":"********"},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"500;-1","pressureTraffic":false,"rules":null,"script":"","sharedScript":"not-three","onScriptError":"dead-letter","transit":{},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (6, '2027-01-02 06:44:04.734+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.start', 'billing/orders', '{"running":false}', '{"running":true}');
INSERT INTO public.audit_entry VALUES (7, '2027-01-02 06:44:07.888+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.stop', 'billing/orders', '{"running":true}', '{"running":false}');
INSERT INTO public.audit_entry VALUES (8, '2027-01-02 06:44:08.039+00', 'key', 'MILLRACE_ADMIN_KEY', 'topic.create', 'bytes', NULL, '{"description":"","queues":1,"delayed":false,"retentionHours":null,"rateLimit":null}');
INSERT INTO public.audit_entry VALUES (9, '2027-01-02 06:44:08.16+00', 'key', 'MILLRACE_ADMIN_KEY', 'poller.create', 'cases', NULL, '{"url":"http://127.0.0.1:36557/… (b57198)","auth":{"type":"bearer","token":"********"},"topic":"cases","preset":"dosis","itemsPath":"$","paging":{"type":"none","ignoreMore":false},"incremental":{"type":"none"},"description":"","itemLimit":100,"method":"GET","parametersIn":"query","body":"{}","headers":{},"timeZone":"UTC","backoffBase":10,"backoffExponent":3,"backoffMaxRetries":10,"maxPageMiB":16}');
INSERT INTO public.audit_entry VALUES (10, '2027-01-02 06:44:08.524+00', 'key', 'MILLRACE_ADMIN_KEY', 'poller.pause', 'cases', '{"status":"active"}', '{"status":"paused"}');
INSERT INTO public.audit_entry VALUES (11, '2027-01-02 06:44:08.683+00', 'key', 'MILLRACE_ADMIN_KEY', 'kbart.upload', 'Weirside_Global_Rivers_2026-10-01.txt', NULL, '{"force":false,"bypass":false,"profile":"standard","fileName":"Weirside_Global_Rivers_2026-10-01.txt","namePattern":"weirside_global_rivers","packageId":"ba8ab1fba1f96081e0c0","provider":"Weirside","zone":"Global","package":"Rivers","date":"2026-10-01","topic":"kbart.rows","errorTopic":"kbart.errors"}');
INSERT INTO public.audit_entry VALUES (12, '2027-01-02 06:44:11.248+00', 'key', 'MILLRACE_ADMIN_KEY', 'kbart.upload', 'Weirside_Global_Rivers_2026-11-01.txt', NULL, '{"force":false,"bypass":false,"profile":"standard","fileName":"Weirside_Global_Rivers_2026-11-01.txt","namePattern":"weirside_global_rivers","packageId":"ba8ab1fba1f96081e0c0","provider":"Weirside","zone":"Global","package":"Rivers","date":"2026-11-01","topic":"kbart.rows","errorTopic":"kbart.errors"}');
INSERT INTO public.audit_entry VALUES (13, '2027-01-02 06:44:11.638+00', 'key', 'MILLRACE_ADMIN_KEY', 'dataset.create', 'invoices', NULL, '{"handler":{"type":"manual"},"periodicity":"aperiodic","publisher":"","topic":"invoices","recordType":null,"description":"","timeLimitMinutes":60,"active":true,"mapping":null,"kbart":null}');
INSERT INTO public.audit_entry VALUES (14, '2027-01-02 06:44:11.808+00', 'key', 'MILLRACE_ADMIN_KEY', 'dataset-instance.create', 'invoices/first', NULL, '{"url":null,"fileId":"0f7d914e-f8d6-4173-9ed4-4db85bc45b2a","periodicity":"dataset","description":"","expires":null,"incremental":false,"auth":{"type":"none"},"headers":{},"mapping":null,"kbart":null}');
INSERT INTO public.audit_entry VALUES (15, '2027-01-02 06:44:14.351+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'pull', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (16, '2027-01-02 06:44:14.429+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'pull/orders', NULL, '{"sink":{"type":"pull","level":"high","batchSize":64},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (17, '2027-01-02 06:44:14.536+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'topic', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (18, '2027-01-02 06:44:14.609+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'topic/orders', NULL, '{"sink":{"type":"topic","topic":"bytes"},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (19, '2027-01-02 06:44:14.684+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'redis', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (20, '2027-01-02 06:44:14.75+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'redis/orders', NULL, '{"sink":{"type":"redis","url":"redis://127.0.0.1:36557","password":"********","write":"set","key":"order","allowOwnRedis":false},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (21, '2027-01-02 06:44:14.792+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'hdfs', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (22, '2027-01-02 06:44:14.86+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'hdfs/orders', NULL, '{"sink":{"type":"hdfs","urls":["http://127.0.0.1:36557/… (b57198)"],"path":"/orders","line":"body","rollBytes":134217728,"rollSeconds":3600,"auth":{"type":"none"}},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (23, '2027-01-02 06:44:14.919+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'hbase', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (24, '2027-01-02 06:44:14.977+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'hbase/orders', NULL, '{"sink":{"type":"hbase","urls":["http://127.0.0.1:36557/… (b57198)"],"write":"columns","table":"orders","rowKey":"order","columns":{"d:n":"$.n"},"auth":{"type":"none"}},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (25, '2027-01-02 06:44:15.111+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'kafka', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (26, '2027-01-02 06:44:15.166+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'kafka/orders', NULL, '{"sink":{"type":"kafka","brokers":["127.0.0.1:36557"],"topic":"orders","sasl":{"type":"none"},"compression":"none","mark":true},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (27, '2027-01-02 06:44:15.237+00', 'key', 'MILLRACE_ADMIN_KEY', 'group.create', 'dosis', NULL, '{"description":""}');
INSERT INTO public.audit_entry VALUES (32, '2027-01-02 06:44:15.567+00', 'key', 'MILLRACE_ADMIN_KEY', 'alert-thresholds.create', 'billing', NULL, '{"lag":45}');
INSERT INTO public.audit_entry VALUES (28, '2027-01-02 06:44:15.295+00', 'key', 'MILLRACE_ADMIN_KEY', 'subscription.create', 'dosis/orders', NULL, '{"sink":{"type":"dosis","baseUrl":"http://127.0.0.1:36557/… (b57198)","bronUri":"urn:weirside","tokenUrl":"http://127.0.0.1:36557/… (b57198)","clientId":"weirside","privateKey":"********","scope":"DosisImport"},"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"},"startAt":"earliest"}');
INSERT INTO public.audit_entry VALUES (29, '2027-01-02 06:44:15.38+00', 'key', 'MILLRACE_ADMIN_KEY', 'kafka-source.create', 'shop', NULL, '{"brokers":["127.0.0.1:36557"],"kafkaTopic":"shop","topic":"shop","startAt":"earliest","sasl":{"type":"none"},"description":""}');
INSERT INTO public.audit_entry VALUES (30, '2027-01-02 06:44:15.453+00', 'key', 'MILLRACE_ADMIN_KEY', 'kafka-source.pause', 'shop', NULL, NULL);
INSERT INTO public.audit_entry VALUES (31, '2027-01-02 06:44:15.505+00', 'key', 'MILLRACE_ADMIN_KEY', 'alert-settings.update', 'alerts', '{"lag":10000,"lagSeconds":300,"oldestSeconds":1800,"deadLetters":1,"downSeconds":60,"pollerSilentHours":24,"pollers":true,"failedRuns":true,"heldUploads":true,"kafkaSources":true}', '{"lag":123,"lagSeconds":300,"oldestSeconds":1800,"deadLetters":1,"downSeconds":60,"pollerSilentHours":24,"pollers":true,"failedRuns":true,"heldUploads":true,"kafkaSources":true}');
INSERT INTO public.audit_entry VALUES (34, '2027-01-02 06:44:15.695+00', 'key', 'MILLRACE_ADMIN_KEY', 'poller-defaults.update', 'pollers', '{"delayMs":5000}', '{"delayMs":6000}');
INSERT INTO public.audit_entry VALUES (35, '2027-01-02 06:44:15.745+00', 'key', 'MILLRACE_ADMIN_KEY', 'topic.create', 'reminders', NULL, '{"description":"","queues":1,"delayed":true,"retentionHours":null,"rateLimit":null}');
INSERT INTO public.audit_entry VALUES (33, '2027-01-02 06:44:15.627+00', 'key', 'MILLRACE_ADMIN_KEY', 'alert-channel.create', 'ops', NULL, '{"target":{"type":"webhook","url":"********"},"groups":[],"sources":true,"enabled":false,"description":""}');
INSERT INTO public.audit_entry VALUES (36, '2027-01-02 06:44:15.87+00', 'key', 'MILLRACE_ADMIN_KEY', 'kbart.upload', 'Weirside_Global_Rivers_2026-12-01.txt', NULL, '{"force":false,"bypass":false,"profile":"standard","fileName":"Weirside_Global_Rivers_2026-12-01.txt","namePattern":"weirside_global_rivers","packageId":"ba8ab1fba1f96081e0c0","provider":"Weirside","zone":"Global","package":"Rivers","date":"2026-12-01","topic":"kbart.rows","errorTopic":"kbart.errors"}');
INSERT INTO public.audit_entry VALUES (38, '2027-01-02 06:44:17.002+00', 'key', 'MILLRACE_ADMIN_KEY', 'provider.create', 'http://127.0.0.1:34453', NULL, '{"issuer":"http://127.0.0.1:34453","clientId":"millrace","clientSecret":"********","label":"Staff login","newcomers":"refused","domains":[],"trustEmails":false}');
INSERT INTO public.audit_entry VALUES (39, '2027-01-02 06:44:17.059+00', 'key', 'MILLRACE_ADMIN_KEY', 'invitation.create', 'operator-1@example.org', NULL, '{"role":"operator","bodies":true}');
INSERT INTO public.audit_entry VALUES (40, '2027-01-02 06:44:17.265+00', 'user', 'operator-1@example.org', 'person.join', 'operator-1@example.org', NULL, '{"name":"operator","role":"operator","bodies":true,"by":"invitation"}');
INSERT INTO public.audit_entry VALUES (41, '2027-01-02 06:44:17.78+00', 'key', 'MILLRACE_ADMIN_KEY', 'invitation.create', 'invited@example.org', NULL, '{"role":"viewer","bodies":false}');
INSERT INTO public.audit_entry VALUES (42, '2027-01-02 06:44:17.823+00', 'key', 'MILLRACE_ADMIN_KEY', 'key.create', 'shop', NULL, '{"id":1,"permissions":["read","publish"],"topics":["orders"]}');
INSERT INTO public.audit_entry VALUES (37, '2027-01-02 06:44:16.01+00', 'key', 'MILLRACE_ADMIN_KEY', 'dataset-instance.create', 'invoices/second', NULL, '{"url":null,"fileId":"5ba476ee-fba9-458a-b88e-e3fb6c1e5d63","periodicity":"dataset","description":"","expires":null,"incremental":false,"auth":{"type":"none"},"headers":{},"mapping":null,"kbart":null}');


--
-- Data for Name: auth_account; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.auth_account VALUES ('ea5703fe-6610-498a-9adf-163838374131', 'f888217b-9765-4349-b2d3-82467eea69a4', 'credential', 'f888217b-9765-4349-b2d3-82467eea69a4', NULL, NULL, NULL, NULL, NULL, NULL, '09c375d7bc7d09d9869735670f4b524b:191eaa32c4e0e01291739604717ce04353ac779f1fb3cfbf4073a16b33e01304febc393e341e7945e7c73f67f7ff408cd8d228bf666dba4d94aecf28fffbdc90', '2027-01-02 06:44:17.299+00', '2027-01-02 06:44:17.299+00');


--
-- Data for Name: auth_rate_limit; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.auth_rate_limit VALUES ('uGJYsnP3YoNhxYIrhHubUYb1GfTODT14', '127.0.0.1|/sign-in/email', 1, 1798872257387);


--
-- Data for Name: auth_session; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.auth_session VALUES ('RCp9kWLIWmJYwp9Vcft5U6hzSYjk7mLf', 'U0nfwATzOOcjJy3hi9bau48zZewJY54x', 'f888217b-9765-4349-b2d3-82467eea69a4', '2027-01-09 06:44:17.728+00', '127.0.0.1', 'node', '2027-01-02 06:44:17.728+00', '2027-01-02 06:44:17.728+00');


--
-- Data for Name: auth_user; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.auth_user VALUES ('f888217b-9765-4349-b2d3-82467eea69a4', 'operator', 'operator-1@example.org', false, NULL, '2027-01-02 06:44:17.286+00', '2027-01-02 06:44:17.286+00', true, 'operator');


--
-- Data for Name: auth_verification; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: batch; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.batch VALUES (1, 432823777, 0, 4, 4, '2027-01-02 06:44:04.819+00', NULL, '\x01000000040000001900000087000000f500000164000001d30002000000546b347b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a342c226b6579223a226b34227d0002000000546b347b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a392c226b6579223a226b34227d0002000000546b347b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31342c226b6579223a226b34227d0002000000546b347b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31392c226b6579223a226b34227d');
INSERT INTO public.batch VALUES (2, 432823777, 1, 16, 16, '2027-01-02 06:44:04.819+00', NULL, '\x010000001000000049000000b70000012500000193000002010000026f000002dd0000034b000003b900000428000004970000050600000575000005e400000653000006c2000007310002000000546b307b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a302c226b6579223a226b30227d0002000000546b317b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a312c226b6579223a226b31227d0002000000546b327b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a322c226b6579223a226b32227d0002000000546b337b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a332c226b6579223a226b33227d0002000000546b307b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a352c226b6579223a226b30227d0002000000546b317b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a362c226b6579223a226b31227d0002000000546b327b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a372c226b6579223a226b32227d0002000000546b337b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a382c226b6579223a226b33227d0002000000546b307b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31302c226b6579223a226b30227d0002000000546b317b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31312c226b6579223a226b31227d0002000000546b327b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31322c226b6579223a226b32227d0002000000546b337b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31332c226b6579223a226b33227d0002000000546b307b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31352c226b6579223a226b30227d0002000000546b317b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31362c226b6579223a226b31227d0002000000546b327b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31372c226b6579223a226b32227d0002000000546b337b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a31382c226b6579223a226b33227d');
INSERT INTO public.batch VALUES (3, 432823778, 0, 1, 1, '2027-01-02 06:44:08.117+00', NULL, '\x01000000010000000d0000008fffff000000797b22636f6e74656e7454797065223a226170706c69636174696f6e2f6f637465742d73747265616d222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d2c2270726f70657274696573223a7b2266726f6d223a2274657374227d7d00ff0a');
INSERT INTO public.batch VALUES (4, 432823779, 0, 1, 1, '2027-01-02 06:44:08.34+00', NULL, '\x01000000010000000d000000ba0003000000744b2d377b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22706f6c6c6572222c22706f6c6c6572223a226361736573222c22706f6c6c223a2231222c22696e646578223a2239303037313939323534373430393933227d7d7b22696e646578223a393030373139393235343734303939332c22646f73736965726e756d6d6572223a224b2d37227d');
INSERT INTO public.batch VALUES (5, 432823780, 0, 3, 3, '2027-01-02 06:44:11.077+00', NULL, '\x010000000300000015000003900000070e00000a86001b0000007557656972736964655f476c6f62616c5f5269766572733a41766f6e7b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2236316161373330352d313936382d343738342d386163662d363532353561303637363238222c226c696e65223a327d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31302d3031222c22746f74616c223a332c227075626c69636174696f6e5f7469746c65223a2241766f6e222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f31222c2266697273745f617574686f72223a22222c227469746c655f6964223a2241766f6e222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a327d001c0000007557656972736964655f476c6f62616c5f5269766572733a4272656e747b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2236316161373330352d313936382d343738342d386163662d363532353561303637363238222c226c696e65223a337d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31302d3031222c22746f74616c223a332c227075626c69636174696f6e5f7469746c65223a224272656e74222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f32222c2266697273745f617574686f72223a22222c227469746c655f6964223a224272656e74222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a337d001a0000007557656972736964655f476c6f62616c5f5269766572733a43616d7b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2236316161373330352d313936382d343738342d386163662d363532353561303637363238222c226c696e65223a347d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31302d3031222c22746f74616c223a332c227075626c69636174696f6e5f7469746c65223a2243616d222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f33222c2266697273745f617574686f72223a22222c227469746c655f6964223a2243616d222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a347d');
INSERT INTO public.batch VALUES (6, 432823780, 0, 7, 4, '2027-01-02 06:44:11.507+00', NULL, '\x010000000400000019000003940000071200000a8a00000e02001b0000007557656972736964655f476c6f62616c5f5269766572733a41766f6e7b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2262646462393935302d623330392d346266312d383537322d623938306232303864663933222c226c696e65223a327d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31312d3031222c22746f74616c223a342c227075626c69636174696f6e5f7469746c65223a2241766f6e222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f31222c2266697273745f617574686f72223a22222c227469746c655f6964223a2241766f6e222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a327d001c0000007557656972736964655f476c6f62616c5f5269766572733a4272656e747b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2262646462393935302d623330392d346266312d383537322d623938306232303864663933222c226c696e65223a337d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31312d3031222c22746f74616c223a342c227075626c69636174696f6e5f7469746c65223a224272656e74222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f32222c2266697273745f617574686f72223a22222c227469746c655f6964223a224272656e74222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a337d001a0000007557656972736964655f476c6f62616c5f5269766572733a43616d7b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2262646462393935302d623330392d346266312d383537322d623938306232303864663933222c226c696e65223a347d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31312d3031222c22746f74616c223a342c227075626c69636174696f6e5f7469746c65223a2243616d222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f33222c2266697273745f617574686f72223a22222c227469746c655f6964223a2243616d222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a347d001a0000007557656972736964655f476c6f62616c5f5269766572733a4465657b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2262646462393935302d623330392d346266312d383537322d623938306232303864663933222c226c696e65223a357d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31312d3031222c22746f74616c223a342c227075626c69636174696f6e5f7469746c65223a22446565222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f34222c2266697273745f617574686f72223a22222c227469746c655f6964223a22446565222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250222c226c696e65223a357d');
INSERT INTO public.batch VALUES (7, 432823781, 0, 1, 1, '2027-01-02 06:44:11.515+00', NULL, '\x01000000010000000d000003dd001a0000007557656972736964655f476c6f62616c5f5269766572733a4465657b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a226b62617274222c2275706c6f6164223a2262646462393935302d623330392d346266312d383537322d623938306232303864663933222c226c696e65223a307d7d7b2270726f7669646572223a225765697273696465222c227a6f6e65223a22476c6f62616c222c227061636b616765223a22526976657273222c2264617465223a22323032362d31312d3031222c2270726576696f757344617465223a22323032362d31302d3031222c226368616e6765223a226164646564222c226b6579223a22446565222c227469746c65223a22446565222c226669656c6473223a5b5d2c226265666f7265223a5b5d2c226166746572223a5b7b227075626c69636174696f6e5f7469746c65223a22446565222c227072696e745f6964656e746966696572223a22222c226f6e6c696e655f6964656e746966696572223a22222c22646174655f66697273745f69737375655f6f6e6c696e65223a2232303031222c226e756d5f66697273745f766f6c5f6f6e6c696e65223a22222c226e756d5f66697273745f69737375655f6f6e6c696e65223a22222c22646174655f6c6173745f69737375655f6f6e6c696e65223a22222c226e756d5f6c6173745f766f6c5f6f6e6c696e65223a22222c226e756d5f6c6173745f69737375655f6f6e6c696e65223a22222c227469746c655f75726c223a2268747470733a2f2f77656972736964652e6578616d706c652f34222c2266697273745f617574686f72223a22222c227469746c655f6964223a22446565222c22656d626172676f5f696e666f223a22222c22636f7665726167655f6465707468223a2266756c6c74657874222c226e6f746573223a22222c227075626c69736865725f6e616d65223a22222c227075626c69636174696f6e5f74797065223a2273657269616c222c22646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e74223a22222c22646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65223a22222c226d6f6e6f67726170685f766f6c756d65223a22222c226d6f6e6f67726170685f65646974696f6e223a22222c2266697273745f656469746f72223a22222c22706172656e745f7075626c69636174696f6e5f7469746c655f6964223a22222c22707265636564696e675f7075626c69636174696f6e5f7469746c655f6964223a22222c226163636573735f74797065223a2250227d5d7d');
INSERT INTO public.batch VALUES (8, 432823782, 0, 2, 2, '2027-01-02 06:44:13.56+00', NULL, '\x01000000020000001100000187000002f70024000000a639386135343863372d363835382d383362352d383961612d6235373032383130643034667b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a2264617461736574222c2264617461736574223a22696e766f69636573222c2272756e223a2238643532383233392d653335322d343136612d613132332d646434343663386538663662222c2266696c65223a2266697273742e637376222c227368656574223a22222c22726f77223a327d7d7b226368616e6765223a226e6577222c226964223a2239386135343863372d363835382d383362352d383961612d623537303238313064303466222c2264617461736574223a22696e766f69636573222c2266696c65223a2266697273742e637376222c227368656574223a22222c22726f77223a322c227265636f7264223a7b22496e766f696365223a22303031222c22416d6f756e74223a323434393839312e32327d7d0024000000a662353837336635622d646135652d386465662d383734642d6139326431313437383431347b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a2264617461736574222c2264617461736574223a22696e766f69636573222c2272756e223a2238643532383233392d653335322d343136612d613132332d646434343663386538663662222c2266696c65223a2266697273742e637376222c227368656574223a22222c22726f77223a337d7d7b226368616e6765223a226e6577222c226964223a2262353837336635622d646135652d386465662d383734642d613932643131343738343134222c2264617461736574223a22696e766f69636573222c2266696c65223a2266697273742e637376222c227368656574223a22222c22726f77223a332c227265636f7264223a7b22496e766f696365223a22303032222c22416d6f756e74223a31302e357d7d');


--
-- Data for Name: consumer_group; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.consumer_group VALUES (1, 'billing', '', '2027-01-02 06:44:04.375+00');
INSERT INTO public.consumer_group VALUES (2, 'pull', '', '2027-01-02 06:44:14.351+00');
INSERT INTO public.consumer_group VALUES (3, 'topic', '', '2027-01-02 06:44:14.536+00');
INSERT INTO public.consumer_group VALUES (4, 'redis', '', '2027-01-02 06:44:14.684+00');
INSERT INTO public.consumer_group VALUES (5, 'hdfs', '', '2027-01-02 06:44:14.792+00');
INSERT INTO public.consumer_group VALUES (6, 'hbase', '', '2027-01-02 06:44:14.919+00');
INSERT INTO public.consumer_group VALUES (7, 'kafka', '', '2027-01-02 06:44:15.111+00');
INSERT INTO public.consumer_group VALUES (8, 'dosis', '', '2027-01-02 06:44:15.237+00');


--
-- Data for Name: cursor; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cursor VALUES (1, 0, 0, 4, '{}', 1.57, NULL);
INSERT INTO public.cursor VALUES (1, 1, 0, 16, '{4,8,12}', 4.9, NULL);
INSERT INTO public.cursor VALUES (2, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (2, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (3, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (3, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (4, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (4, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (5, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (5, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (6, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (6, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (7, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (7, 1, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (8, 0, 0, 0, '{}', 0, NULL);
INSERT INTO public.cursor VALUES (8, 1, 0, 0, '{}', 0, NULL);


--
-- Data for Name: dataset; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dataset VALUES (1, 'invoices', '', '', NULL, 'aperiodic', true, 'invoices', 60, 'manual', 'v1.EkE573G1VbssCUflFPa7dXYeS3EDvreEqk9OnP2sfnBKR3RFym6zOcGntW9H', NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, 1, NULL, '2027-01-02 06:44:11.638+00');


--
-- Data for Name: dataset_file; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dataset_file VALUES ('0f7d914e-f8d6-4173-9ed4-4db85bc45b2a', 'first.csv', '2027-01-03 06:44:11.771+00');
INSERT INTO public.dataset_file VALUES ('5ba476ee-fba9-458a-b88e-e3fb6c1e5d63', 'second.csv', '2027-01-03 06:44:15.939+00');


--
-- Data for Name: dataset_instance; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dataset_instance VALUES (1, 1, 'first', '', NULL, '0f7d914e-f8d6-4173-9ed4-4db85bc45b2a', 'v1.vXDi8JFYEXKCBdK0lgwfs2V71oEzwEyhYXtrEt6xB7rqLuWCSUfYdQKhfnTwlWAQ-Y5z6_wpq75a_1kgIZjVr7c', NULL, NULL, 'dataset', NULL, false, NULL, NULL, NULL, NULL, '2027-01-02 06:44:13.537+00', '{"url":null,"sha256":"6eb0351aeafb8a633254f6cb98bd458eaca44677ad9e334acc019878ff75b532","reading":"e14ec7bdf49918871cda0e0f23bc09f0e32b97d362770fa76e9202678debcf3e","columns":{"#":[]}}', 0, '8d528239-e352-416a-a123-dd446c8e8f6b', false, '2027-01-02 06:44:11.808+00');
INSERT INTO public.dataset_instance VALUES (2, 1, 'second', '', NULL, '5ba476ee-fba9-458a-b88e-e3fb6c1e5d63', 'v1.r_FV_VtE_q--Qwb7AEtjJC9IsOI-VBSf1Uo_-S_I7Qli_J8O6wwXBlLrMMqhCcZp2_fL6C8lDZTLqxF8Ah_7uCk', NULL, NULL, 'dataset', NULL, false, NULL, NULL, NULL, '2027-01-02 06:44:16.01+00', NULL, NULL, 0, NULL, false, '2027-01-02 06:44:16.01+00');


--
-- Data for Name: dataset_record; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dataset_record VALUES (1, 1, '98a548c7-6858-83b5-89aa-b5702810d04f', 1, 'd043e0f6731cbdd7dbb37868', NULL, '', 2, false, NULL, NULL, NULL, '{"Invoice":"001","Amount":2449891.22}');
INSERT INTO public.dataset_record VALUES (1, 2, 'b5873f5b-da5e-8def-874d-a92d11478414', 1, 'c9b9f143a6940ab522a7adfa', NULL, '', 3, false, NULL, NULL, NULL, '{"Invoice":"002","Amount":10.5}');


--
-- Data for Name: dataset_run; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dataset_run VALUES ('8d528239-e352-416a-a123-dd446c8e8f6b', 1, 1, 1, 'first', 'import', 'succeeded', NULL, false, 1, NULL, 1, NULL, NULL, 'first.csv', 42, '{"read":2,"new":2,"updated":0,"merged":0,"unchanged":0,"filtered":0,"bad":0,"gone":0}', '[]', 'invoices', 2, '[{"queue":0,"firstOffset":0,"count":2}]', NULL, '2027-01-02 06:44:11.866+00', '2027-01-02 06:44:11.866+00', '2027-01-02 06:44:13.583+00');


--
-- Data for Name: dead_letter; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dead_letter VALUES (1, 1, 1, 1, 'k1', '1:k1', false, 'Rejected by the consumer', '[{"time": "2027-01-02T06:44:07.190Z", "cause": "Rejected by the consumer", "detail": "", "status": 200}]', '\x01000000010000000d0000007b0002000000546b317b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a312c226b6579223a226b31227d', '2027-01-02 06:44:04.819+00', '2027-01-02 06:44:07.349+00');


--
-- Data for Name: delayed_message; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.delayed_message VALUES (1, 432823784, '2027-01-02 06:44:15.788+00', 0, NULL, NULL, '\x01000000010000000d0000006effff000000547b22636f6e74656e7454797065223a226170706c69636174696f6e2f6a736f6e222c226f726967696e223a7b2274797065223a22617069222c226279223a224d494c4c524143455f41444d494e5f4b4559227d7d7b226e223a317d');


--
-- Data for Name: deleted_topic; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: demo; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: dosis_upload; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: file_chunk; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.file_chunk VALUES ('0f7d914e-f8d6-4173-9ed4-4db85bc45b2a', 0, '\x496e766f6963653b416d6f756e740a3030313b322e3434392e3839312c32320a3030323b31302c35300a');
INSERT INTO public.file_chunk VALUES ('f709c827-adbe-4d7b-a742-08b510213c0f', 0, '\x7075626c69636174696f6e5f7469746c65097072696e745f6964656e746966696572096f6e6c696e655f6964656e74696669657209646174655f66697273745f69737375655f6f6e6c696e65096e756d5f66697273745f766f6c5f6f6e6c696e65096e756d5f66697273745f69737375655f6f6e6c696e6509646174655f6c6173745f69737375655f6f6e6c696e65096e756d5f6c6173745f766f6c5f6f6e6c696e65096e756d5f6c6173745f69737375655f6f6e6c696e65097469746c655f75726c0966697273745f617574686f72097469746c655f696409656d626172676f5f696e666f09636f7665726167655f6465707468096e6f746573097075626c69736865725f6e616d65097075626c69636174696f6e5f7479706509646174655f6d6f6e6f67726170685f7075626c69736865645f7072696e7409646174655f6d6f6e6f67726170685f7075626c69736865645f6f6e6c696e65096d6f6e6f67726170685f766f6c756d65096d6f6e6f67726170685f65646974696f6e0966697273745f656469746f7209706172656e745f7075626c69636174696f6e5f7469746c655f696409707265636564696e675f7075626c69636174696f6e5f7469746c655f6964096163636573735f747970650a41766f6e0909093230303109090909090968747470733a2f2f77656972736964652e6578616d706c652f31090941766f6e090966756c6c7465787409090973657269616c0909090909090909500a4272656e740909093230303109090909090968747470733a2f2f77656972736964652e6578616d706c652f3209094272656e74090966756c6c7465787409090973657269616c0909090909090909500a43616d0909093230303109090909090968747470733a2f2f77656972736964652e6578616d706c652f33090943616d090966756c6c7465787409090973657269616c0909090909090909500a4465650909093230303109090909090968747470733a2f2f77656972736964652e6578616d706c652f340909446565090966756c6c7465787409090973657269616c0909090909090909500a4578650909093230303109090909090968747470733a2f2f77656972736964652e6578616d706c652f350909457865090966756c6c7465787409090973657269616c0909090909090909500a');
INSERT INTO public.file_chunk VALUES ('5ba476ee-fba9-458a-b88e-e3fb6c1e5d63', 0, '\x496e766f6963653b416d6f756e740a3030333b372c32350a');


--
-- Data for Name: idempotency_key; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.installation VALUES (1, 'millrace-49a21b6f9d3d', '_h58gG17yvBpMeUomu9PmZTA4JZE-KR4YpSynzJ6fig');


--
-- Data for Name: invitation; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.invitation VALUES ('invited@example.org', 'd2176fc76dfd095bd53a7b4172738cd5a7c2bfbab82679f18df9b1e2d085961b', 'viewer', false, 'MILLRACE_ADMIN_KEY', '2027-01-09 06:44:17.792+00');


--
-- Data for Name: kafka_partition; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: kafka_source; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.kafka_source VALUES (1, 'shop', 'v1.qJEgZggKk4XhnL0lRE84HuUs63d2QYLOQ_yo9DAysnCgFDeGqMAhvhVpQ3HtEyfJCj6_PQAkrwVSo4k9gE-NxkrrkPGF0AZQ7O8OhZGshIx2l_L5nJvNJH6Uweh9v_pxDdZkBahZE4yb84MD3ha3D4a-67r47E5HC_M6lHDrkgM6zY4gDJgx4LdqGiAn5430OxqUZE0ptHJZXqI', true, 1, '2027-01-02 06:44:15.453+00', NULL, 'earliest', 0, NULL, 0, 0, 0, NULL, NULL, '[]', '2027-01-02 06:44:15.38+00');


--
-- Data for Name: kbart_block; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.kbart_block VALUES ('61aa7305-1968-4784-8acf-65255a067628', 1, 'rows', 0, 3, 'Avon			2001						https://weirside.example/1		Avon		fulltext			serial								P	2
Brent			2001						https://weirside.example/2		Brent		fulltext			serial								P	3
Cam			2001						https://weirside.example/3		Cam		fulltext			serial								P	4', 'avon	|||
brent	|||
cam	|||');
INSERT INTO public.kbart_block VALUES ('bddb9950-b309-4bf1-8572-b980b208df93', 1, 'rows', 0, 4, 'Avon			2001						https://weirside.example/1		Avon		fulltext			serial								P	2
Brent			2001						https://weirside.example/2		Brent		fulltext			serial								P	3
Cam			2001						https://weirside.example/3		Cam		fulltext			serial								P	4
Dee			2001						https://weirside.example/4		Dee		fulltext			serial								P	5', 'avon	|||
brent	|||
cam	|||
dee	|||');
INSERT INTO public.kbart_block VALUES ('bddb9950-b309-4bf1-8572-b980b208df93', 1, 'added', 0, 1, '{"change":"added","key":"Dee","title":"Dee","fields":[],"before":[],"after":[{"publication_title":"Dee","print_identifier":"","online_identifier":"","date_first_issue_online":"2001","num_first_vol_online":"","num_first_issue_online":"","date_last_issue_online":"","num_last_vol_online":"","num_last_issue_online":"","title_url":"https://weirside.example/4","first_author":"","title_id":"Dee","embargo_info":"","coverage_depth":"fulltext","notes":"","publisher_name":"","publication_type":"serial","date_monograph_published_print":"","date_monograph_published_online":"","monograph_volume":"","monograph_edition":"","first_editor":"","parent_publication_title_id":"","preceding_publication_title_id":"","access_type":"P"}]}', 'dee	|||');


--
-- Data for Name: kbart_upload; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.kbart_upload VALUES ('8a2e495d-6d6a-4e3d-8d9f-f27c41dc88f4', 'f709c827-adbe-4d7b-a742-08b510213c0f', 'Weirside_Global_Rivers_2026-12-01.txt', 'Weirside', 'Global', 'Rivers', '2026-12-01', false, 'kbart.rows', 'checking', NULL, 0, 0, 0, 0, 0, NULL, 'MILLRACE_ADMIN_KEY', '2027-01-02 06:44:15.878+00', NULL, '{}', 0, false, 0, '{}', NULL, NULL, NULL, 'kbart.errors', false, NULL, '{}', false, 0, 'version', 'weirside_global_rivers', 'ba8ab1fba1f96081e0c0', NULL, 'standard', NULL, 0, NULL, NULL, 0, NULL, '[]');
INSERT INTO public.kbart_upload VALUES ('61aa7305-1968-4784-8acf-65255a067628', NULL, 'Weirside_Global_Rivers_2026-10-01.txt', 'Weirside', 'Global', 'Rivers', '2026-10-01', false, 'kbart.rows', 'published', NULL, 3, 3, 0, 1, 1, '2027-01-02 06:44:15.842+00', 'MILLRACE_ADMIN_KEY', '2027-01-02 06:44:08.724+00', '2027-01-02 06:44:11.05739+00', '{}', 3, false, 0, '{publication_title,print_identifier,online_identifier,date_first_issue_online,num_first_vol_online,num_first_issue_online,date_last_issue_online,num_last_vol_online,num_last_issue_online,title_url,first_author,title_id,embargo_info,coverage_depth,notes,publisher_name,publication_type,date_monograph_published_print,date_monograph_published_online,monograph_volume,monograph_edition,first_editor,parent_publication_title_id,preceding_publication_title_id,access_type}', NULL, NULL, NULL, 'kbart.errors', false, '["96b28220e5efc630bdf238fde962cd62676b3f136ff417ae1b6107789c241af4", "2026-10-01", "standard", false, false, null, null, null, "kbart.rows"]', '{}', false, 1, 'version', 'weirside_global_rivers', 'ba8ab1fba1f96081e0c0', NULL, 'standard', NULL, 0, '{"names": ["publication_title", "print_identifier", "online_identifier", "date_first_issue_online", "num_first_vol_online", "num_first_issue_online", "date_last_issue_online", "num_last_vol_online", "num_last_issue_online", "title_url", "first_author", "title_id", "embargo_info", "coverage_depth", "notes", "publisher_name", "publication_type", "date_monograph_published_print", "date_monograph_published_online", "monograph_volume", "monograph_edition", "first_editor", "parent_publication_title_id", "preceding_publication_title_id", "access_type"], "groups": [], "repairs": []}', NULL, 3, NULL, '[{"topic": "kbart.rows", "ranges": [{"count": 3, "queue": 0, "firstOffset": 0}]}]');
INSERT INTO public.kbart_upload VALUES ('bddb9950-b309-4bf1-8572-b980b208df93', NULL, 'Weirside_Global_Rivers_2026-11-01.txt', 'Weirside', 'Global', 'Rivers', '2026-11-01', false, 'kbart.rows', 'published', NULL, 4, 4, 0, 1, 1, '2027-01-02 06:44:16.308+00', 'MILLRACE_ADMIN_KEY', '2027-01-02 06:44:11.262+00', '2027-01-02 06:44:11.4921+00', '{}', 1, false, 0, '{publication_title,print_identifier,online_identifier,date_first_issue_online,num_first_vol_online,num_first_issue_online,date_last_issue_online,num_last_vol_online,num_last_issue_online,title_url,first_author,title_id,embargo_info,coverage_depth,notes,publisher_name,publication_type,date_monograph_published_print,date_monograph_published_online,monograph_volume,monograph_edition,first_editor,parent_publication_title_id,preceding_publication_title_id,access_type}', NULL, NULL, NULL, 'kbart.errors', false, '["df43eb4a507b9e182d2056b0efe94aac52a5cf76d224c2628c84b2b0ecf5458c", "2026-11-01", "standard", false, false, null, null, null, "kbart.rows"]', '{}', true, 1, 'version', 'weirside_global_rivers', 'ba8ab1fba1f96081e0c0', '61aa7305-1968-4784-8acf-65255a067628', 'standard', NULL, 0, '{"names": ["publication_title", "print_identifier", "online_identifier", "date_first_issue_online", "num_first_vol_online", "num_first_issue_online", "date_last_issue_online", "num_last_vol_online", "num_last_issue_online", "title_url", "first_author", "title_id", "embargo_info", "coverage_depth", "notes", "publisher_name", "publication_type", "date_monograph_published_print", "date_monograph_published_online", "monograph_volume", "monograph_edition", "first_editor", "parent_publication_title_id", "preceding_publication_title_id", "access_type"], "groups": [], "repairs": []}', NULL, 4, NULL, '[{"topic": "kbart.rows", "ranges": [{"count": 4, "queue": 0, "firstOffset": 3}]}, {"topic": "kbart.changes", "ranges": [{"count": 1, "queue": 0, "firstOffset": 0}]}]');


--
-- Data for Name: mark; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mark VALUES (1, 1, 0, 'filtered', 'Script returned false', B'0001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');


--
-- Data for Name: parked; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: partner; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: poll; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.poll VALUES (1, 1, 'cases', '2027-01-02 06:44:08.275+00', '2027-01-02 06:44:08.354+00', 2, 1, 0, '', '9007199254740993', '[{"count": 1, "queue": 0, "firstOffset": 0}]', NULL, NULL);


--
-- Data for Name: polled_item; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: poller; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.poller VALUES (1, 'cases', 'cases', 'v1.Johxpw_DMvq8ZZBgHr04XK7cqXY2l_DU8OlnIboUO9_OpModEeCaFw6exfrrAFDXT93C_E3eNZCBTGray3KRPEiRn2aDA2hH5ZNj2nV6KDBA5bd-qk7F6Sa5YFlHebobv__LfOc_q8xKDp7o4RqMlnQUeK3OlxctUwFf8e8iwmp3CyOE66KHPvfwmtrZvVfFfPVgNT_7-5iISCPiMb_BOSNI4XXdkL50qrJMyPhOC29Q3rRjCn2vdncxb4rr5Uv4M-XtfiezsXaRD_eRZpsLmUppKY-lXZVGQzTRgsd1ocuQlg9iNWgw19RYGvsrSC_YOvijN0e2-ucnwiYo-R3uff5mGo7JlrilgjxRfcswvOJwb50di8gnIULt6DO7gpzpj9rsQDdFPqiMKplAzTul35n1_Ge5MtSe3_b3gOcT6hF1RVtWDRlAnJBDkloVYoAF_vB58-884gWktv5lJjIyoJ0hxgyVGaqKJI4ZBrVP747ZApYljpfxcd4HZhRL94mNA9BILeyfzbJQ7-VuAu3KnepsUnfPaEvMOOcQ9z3H4bzk8Ok', 2, 'paused', '{"page": "9007199254740993"}', 0, NULL, false, false, 1, 1, NULL, '2027-01-02 06:44:08.524+00', '2027-01-02 06:44:08.396+00', '2027-01-02 06:44:08.326+00');


--
-- Data for Name: poller_defaults; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.poller_defaults VALUES (1, 6000);


--
-- Data for Name: pull_answer; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: pull_consumer; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: pull_offer; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: pull_pace; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: queue_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.queue_head VALUES (432823777, 0, 0, 4, 467, '2027-01-02 06:44:04.819+00');
INSERT INTO public.queue_head VALUES (432823777, 1, 0, 16, 1841, '2027-01-02 06:44:04.819+00');
INSERT INTO public.queue_head VALUES (432823778, 0, 0, 1, 143, '2027-01-02 06:44:08.117+00');
INSERT INTO public.queue_head VALUES (432823779, 0, 0, 1, 186, '2027-01-02 06:44:08.34+00');
INSERT INTO public.queue_head VALUES (432823780, 0, 0, 7, 6280, '2027-01-02 06:44:11.507+00');
INSERT INTO public.queue_head VALUES (432823781, 0, 0, 1, 989, '2027-01-02 06:44:11.515+00');
INSERT INTO public.queue_head VALUES (432823782, 0, 0, 2, 759, '2027-01-02 06:44:13.56+00');
INSERT INTO public.queue_head VALUES (432823783, 0, 0, 0, 0, NULL);
INSERT INTO public.queue_head VALUES (432823784, 0, 0, 0, 0, NULL);


--
-- Data for Name: record_finding; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: record_load; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.record_load VALUES (1, 1, '8d528239-e352-416a-a123-dd446c8e8f6b', 'first.csv', 'committed', '2027-01-02 06:44:13.425+00');


--
-- Data for Name: record_set; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.record_set VALUES (1, '#1', '{Invoice,Amount}', 2, 0);


--
-- Data for Name: refresh_token; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: retry; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.retry VALUES (1, 1, 0, '1:k0', '2027-01-02 06:44:08.215+00', 2, 0, 2, '[{"time": "2027-01-02T06:44:07.168Z", "cause": "Not now", "detail": "", "status": 200}, {"time": "2027-01-02T06:44:07.715Z", "cause": "Not now", "detail": "", "status": 200}]', NULL, NULL, true);


--
-- Data for Name: script; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.script VALUES (1, 'not-three', '', 2);


--
-- Data for Name: script_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.script_version VALUES (1, 1, 'true', '', 'MILLRACE_ADMIN_KEY', '2027-01-02 06:44:04.064+00');
INSERT INTO public.script_version VALUES (1, 2, 'n !== 3', '', 'MILLRACE_ADMIN_KEY', '2027-01-02 06:44:04.226+00');


--
-- Data for Name: sign_in_provider; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_in_provider VALUES (1, 'v1.RfdxTAY7g5PXNFAf2YTqpvd72n7rxbuogp4ea2-v2RR-7pxhTWX-jlNyClpcgr6OEaAsO26AFT95zeMqg9Gq2ZgMplw8YOfMuyrRjAmZhYcfjz86cDZ-mcJj4IptKe3opa59gg8gwMwoKBFeSzKm8ytN0KGicLqamZUxRpI2sBPzfczv1r4ojeFVOAE_VfOUq5ygoHs0I2xjg7XIUwvoPmq_ro3_rv0EbIHOcXti_VrKLt_7JIT_ynqUD2DU3vyT4HixSaQ');


--
-- Data for Name: stored_file; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stored_file VALUES ('0f7d914e-f8d6-4173-9ed4-4db85bc45b2a', 42, '6eb0351aeafb8a633254f6cb98bd458eaca44677ad9e334acc019878ff75b532', '2027-01-02 06:44:11.739+00');
INSERT INTO public.stored_file VALUES ('f709c827-adbe-4d7b-a742-08b510213c0f', 852, '36fda7db24bb4877224d4fbe5ff1b6ce08e967b3aa3ba6da0381eae203007992', '2027-01-02 06:44:15.819+00');
INSERT INTO public.stored_file VALUES ('5ba476ee-fba9-458a-b88e-e3fb6c1e5d63', 24, '620d7fefa481ed4080d0e6314bda0d50e811ba2d5066eabc197b172376176b0b', '2027-01-02 06:44:15.913+00');


--
-- Data for Name: subscription; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.subscription VALUES (6, 6, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.nD-pDm0MQ2Kf3SZD5dkuu-62d0On91QzVAamnO4aUhQY3Ru4jzb4xinFadakdA_NJ2krpTDo2b8Ps8c70o5VuZPWslmSC0Nnfm_cBO75e43jR99t5pEOVpNpuP0DCRqKfjyj-ctkHUZzvoQ41eSezsWDRBFOAAqeQMgWxMMTr6-WWU0tBgpUzxj81rOhmfCEDRve0-5WknDTcX3t2Zi-xoAZS3z1PBEIzKsQfU8p9ffNMq5oBZo', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:14.977+00', '{}');
INSERT INTO public.subscription VALUES (7, 7, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.M3dbB6bCsqMW3IK4PgFiunJ94L7OyVtaCd53bD8pLfQ2Q7CwYV7FJnJF5rmR0zwwYRzLNWZRBBxYh4XpdF8u_q1supMhtRbsx5_Mu0AtX1TyHlWw6XNHu_jVybSIC2WuDn3ZPyQRzjzUBjppGVYPk2jpLuUAQPsdIcZZ-P6QObOZT32OsxungsZll1OjO6FNhVuc', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:15.166+00', '{}');
INSERT INTO public.subscription VALUES (8, 8, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.1XwEyZwm0q5l6Wztsf5YYHA1xWv083lj9TbIAeKzhn_MjSRttBBnbt4_Srm65OEU4m_Ws6pZJMYRVr8xOB_c_tkP6JmLcdVAweWvEp4mVflBeD7HQxBnYW_lal6ewaKOx4Hj0bJjctaEsRxAgf7buZLLRWcKrC-Xarc7CTK7WsxuOKj7ud9dQjuzjX1aRZeOReYqvZaiiSBh7AdoStP7E1DQRyp2-cfdSILU9RXDTHG6pdhfERqh_3tT4uzmSKa5xGtXxCgdB1joOTQY9S0hPEqS_grjUDkJKct9ZufEpE52-dmGy2ixtC0mAczmLagSSj_TznJXCbHhmBHPGtKHIkrIGSXiWuZSIo-JzSpbui2DfUDPAX02N0q6DcAtsx0gzDuktN2Kh0L9e2AUiiED1bSeYj9ZQl4Tht2uGHKN556hwhbIwxJ4kc1x1Vj4ke224FbHe22WLnuOZExJzTjzmSC8CXbV9uaL2dTt1-AwLEMr92kxMhibuPvyEKa4xatfE9v9-Nlp1WLmi87qi6k1xgjem_OykS2wvGQIPzA16kxDXZ4wxXrVmZ9vvZjZlGu9xkTUZhgpdQt6w1l4O4R5AVcATVDeyGZ_TH2Q_a1wlgU3GqRbh-IRgWEehrsJdB-XaeOI_L7pZ9UWHLVa0wCRdX6rk1uEuZ177l9dl5IY1fUQIk-cXrgNfwbd1iLoMJyAuvqV0x1CjMpN1tz8F9u0bYtILABqVNv2Lcnga18Cv6EMmXYa69KLaNj9E7A43Mi_Qv-pLZ6Yui82MXawmAjYnfLZlQVrlPPpq9LfYReMjvm33YtiuKhl7kqhqF5z3cmZTptQjeDUhWYvDsKCnzFsqBMITbvceobxThvoporAO5lt3y85twhnVPFPiYtsypZR30OIZYd88QxomV-g_QUKXK9Ky28wspxjhEhmBAMDlilw_ySo7NCLCx1-yXFjGt82JcIY2-0-Iguzme3IC9cfKbglOGsLVHYdF_89ZIJg_y0mvUelXY0XqvGFQ0UVHIp2aFhUdoEqRTS5Y6HJCWKB8acFAVYiInTA7TVZ8o_dbSXhtOb7WVu-huYu-E420H1JFxoXNV05pxHMjfrlioohacBtFhE9347LvyptIR6xm-d943XPxSr8zUsBbbWT5Akl-lkS2nhrQHsJecQLxRymJoI5SfzBbz9wXFykTsJK-G6HsukJvYEjrXiGGnzvEsMvteFteArV6qfjSYC4bPDWat6SdCSgr2z2EE6hjAGztp8w3gACw5WY51Np4vA-VIfeUFixjKdOq9lvcRf4TIMDIS5dZ4aR-4lwrUevZK4FmkJt1e418ORfsOZUntlodeozgcNni7LBsJVssWMD45x7fcWWMzwD7zY-luHoMiJ5AWekswC7SY0l8j-w64fRBI51ivbZzW_T-KbRAVC6eEBjU_4WRNDtlf7byg9l1bE6z5ZvddX9-vnmYdhBTwdigS53AkREC9Uv4pSAHEmr4L_4I6ZlO8uRkPMXGenvxyTCIr1pYiqzCsWLN9C1NksCXqVe8WPOvDxQe5LcEDjgOid4x_uiuHhnUHSMRxKewt3FC6ARiWEmfcp-e5UNMa9mYhZMO7YG3hhz5opxeg5Ta3VLu1E9yHZOX2VqHAv1L_HZqFUYc4dIELKI4hP2jKom_OmlkAc-S2jVGtZEEg6c6y65Vz7o0yC5yZJXxu6gYCjaOrfQb0YmxRSAIwcqrCxocxNnPDiuV2TIraGOdSbDYk_sHkHRkzq0PCdT-9Z3icDAj9yu0GWoJD332TiPr76OKt0QZU7GhzMVJH3_U6LbdV5kiU4p1gnKlX6aTYG-9omUgm9r9SGU6ZJmaw1OCX_tyFlhH7F8aQaquGt4Ub-9hdarPWMb_UZiRhS7of7dW0lITgGexTfRQbtKAXlLtwH88dvxFyFHtQLWgkMpZ8WDFAGxNqcmGv6P-YRa62eSkgmqHWJuRXL9vR8jNIKzbvpoDNEljCGkn1-yya6NOXBQygv4HlEbF1BRZloNy8DxgqaR-vdvlHziIW00Tvn27GRYFKXDx-tgxRU_ids5pnN9PkpEICdYhMYJy6hgou3e02lzgSFs2GOL6MY-B01KA9n18vdyPSZlvywxQx7cLOvgSiBBhj5n40Yl63TMDbsWkDL308TU1_qHvp-RIh8e1PeMuxUTEqr6WTLCqaxwtCR1OxfCqaF9sW-NQnnmzqXLnFWe2bSHsdpxF_q63DRfrtbTn9jdQ9l84jmXwnCmmSzVdbRwWijUDRSyHGdKb5r45kXm2_AMsKTk0bYk0awrJT2KnPyhKZSamhOQ_fFxeQQmqdwz0SbLZw918XfPpm59iL3JGomMWC0_FxFazyWeNedbcSQQ7t8C18mHVqRJ6XiwNdUy9BFnX2LH_ngECel39oAakPTlr60-lmux1sAD9XmSHHmJEWGWLbTrBuXWB1QYdgW-O-lIPXIe4TMZqHbpb2rX1bY8YGRpzaRZp0YAUefNoKfxeNAPrxs56Jp7dVcdOtpeEn3iKIdqeHiDFIIHDQzAFNsdRauO8sCE-zj2_AFMPJStBxz-jctjNL5J5k5sjQTFDJU5zmTA1qrV', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:15.295+00', '{}');
INSERT INTO public.subscription VALUES (1, 1, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"500;-1","pressureTraffic":false,"rules":null,"script":"","sharedScript":"not-three","onScriptError":"dead-letter","transit":{}}', 'v1.zyAcjYU50-sV9qvJruUIs1_xzVu8p7z_s8s_yEwaQY97qnsL9kS2LBalvOeati5LTa8Ua6cq6gOsEm_iB2NoH3Z07x6y5OMeczS4S0m7OM3NthszfdsvhbVYF9DjVuEY9B7Sds3OmcXkYuZlqkuwnEfSAiGap6p3UH_Ym9M7E4PneNIGumJioJYeSW9xei-Rzul7s1kRrUyKU0Sfd3FJrhXuqle9w5VvHxWs1uboVzIeyVuIRkPm1JcBtjV10QEXhErWC3ltVbt2HnqCO81RLDxzIg-8eD3Jan_VpK7Q0JQMRGG5TtLoP-w6R19mqkcZ8ROY5pbZxoR-', false, 2, 2, NULL, '2027-01-02 06:44:07.955+00', '1970-01-01 00:00:00+00', NULL, 0, '{"time": "2027-01-02T06:44:07.715Z", "cause": "Not now", "detail": "", "status": 200}', 0, 14, 1, 0, 3, 0, '2027-01-02 06:44:04.512+00', '{"Script returned false": 1}');
INSERT INTO public.subscription VALUES (2, 2, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.bolYOX24uBcc_yN1r_rn4od6V2xpT3BJQL4VPC_1s9tdqUFPZ3SxWNd0d6TsT73zEWR1BNig7GPZDWfXjrdC-5suTqIzffQFiA', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:14.429+00', '{}');
INSERT INTO public.subscription VALUES (3, 3, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.yjz6VDp_GyplVVWdheHkFLUdTomJYEkkImYqbFbO_nLFkNq-mkFqpo6HBA26VVsdD_ZQ4IULSxY3X8OQ', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:14.609+00', '{}');
INSERT INTO public.subscription VALUES (4, 4, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.RgT5OUFHhh3yvA01fDx0KPJBhOUAH_ed8jw7bGip7rXXYWlTQU86_99Kc3sxXYbJYQ1gzwin6A2FHroXnCCk9VYhVCh1zlyh6qsvnMd_2BSVNqlVGKEjlCx_PQfQj_ck5qIw2Rnm-HfwZFccyrcXYnrqB6feXCCKU7zKLmD1a_kQ7Xz1-PjHpAfG99NCjlfNlA4', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:14.75+00', '{}');
INSERT INTO public.subscription VALUES (5, 5, 432823777, '{"order":"key","onDead":"continue","maxTps":null,"concurrency":64,"timeoutMs":30000,"errorRetryTimes":20,"retryIntervals":"1000;5000;30000;120000;600000","pressureTraffic":false,"rules":[{"rule":"demandKey","args":["n"]}],"script":"true","sharedScript":null,"onScriptError":"dead-letter","transit":{"$.number":"$.n"}}', 'v1.C8UupIZliA3ro9rhetrj_F0L8RuiQuzRKHCc2fZ1W-Rjwq_D6uCGjvFAvNOeSKY6uJezIsacxwUpCvbstB4lLsBB5dH74_FizGFYu-VtjgRckDQl0FknGzsXrbWfJgPKwrmUJP1WhQORwGwEtEXkZTPw3PulAOn5KnFAGzA2i6uAtXk_pmCxi_UXUr9j6sqJ8PfHJAa3q3Ou_8QS4OJBs08iLoLfue5DRfNkPI1PY2mG', false, 0, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, '2027-01-02 06:44:14.86+00', '{}');


--
-- Data for Name: topic; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.topic VALUES (432823777, 'orders', 'Objednávky', 2, '2027-01-02 06:44:03.739+00', false, NULL, NULL);
INSERT INTO public.topic VALUES (432823778, 'bytes', '', 1, '2027-01-02 06:44:08.039+00', false, NULL, NULL);
INSERT INTO public.topic VALUES (432823779, 'cases', '', 1, '2027-01-02 06:44:08.16+00', false, NULL, 168);
INSERT INTO public.topic VALUES (432823780, 'kbart.rows', '', 1, '2027-01-02 06:44:10.969+00', false, NULL, 168);
INSERT INTO public.topic VALUES (432823781, 'kbart.changes', '', 1, '2027-01-02 06:44:11.425+00', false, NULL, 168);
INSERT INTO public.topic VALUES (432823782, 'invoices', '', 1, '2027-01-02 06:44:11.638+00', false, NULL, 168);
INSERT INTO public.topic VALUES (432823783, 'shop', '', 1, '2027-01-02 06:44:15.38+00', false, NULL, 168);
INSERT INTO public.topic VALUES (432823784, 'reminders', '', 1, '2027-01-02 06:44:15.745+00', true, NULL, NULL);


--
-- Data for Name: totals; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.totals VALUES (1, '2027-01-02 06:44:12.028+00', 30, 14, 3);


--
-- Data for Name: traffic; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.traffic VALUES (5, '2027-01-02 06:44:05+00', 4.919, 20, 0, 0, 20);
INSERT INTO public.traffic VALUES (5, '2027-01-02 06:44:10+00', 4.838, 10, 14, 3, 4);
INSERT INTO public.traffic VALUES (300, '2027-01-02 06:40:00+00', 9.757, 30, 14, 3, 20);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: meta; Owner: -
--

SELECT pg_catalog.setval('meta.migrations_id_seq', 14, true);


--
-- Name: alert_channel_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alert_channel_id_seq', 1, true);


--
-- Name: alert_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alert_id_seq', 1, true);


--
-- Name: alert_notice_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alert_notice_id_seq', 1, false);


--
-- Name: api_key_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.api_key_id_seq', 1, true);


--
-- Name: audit_entry_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_entry_id_seq', 42, true);


--
-- Name: batch_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batch_id_seq', 8, true);


--
-- Name: consumer_group_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.consumer_group_id_seq', 8, true);


--
-- Name: dataset_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dataset_id_seq', 1, true);


--
-- Name: dataset_instance_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dataset_instance_id_seq', 2, true);


--
-- Name: dataset_run_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dataset_run_serial_seq', 1, true);


--
-- Name: dead_letter_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dead_letter_id_seq', 1, true);


--
-- Name: delayed_message_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.delayed_message_id_seq', 1, true);


--
-- Name: kafka_source_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.kafka_source_id_seq', 1, true);


--
-- Name: poller_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.poller_id_seq', 1, true);


--
-- Name: pull_answer_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.pull_answer_id_seq', 1, false);


--
-- Name: pull_offer_place_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.pull_offer_place_seq', 1, false);


--
-- Name: record_load_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.record_load_id_seq', 1, true);


--
-- Name: script_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.script_id_seq', 2, true);


--
-- Name: subscription_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.subscription_id_seq', 8, true);


--
-- Name: topic_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.topic_id_seq', 432823784, true);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: meta; Owner: -
--

ALTER TABLE ONLY meta.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


--
-- Name: alert_channel alert_channel_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_channel
    ADD CONSTRAINT alert_channel_pkey PRIMARY KEY (id);


--
-- Name: alert_notice alert_notice_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notice
    ADD CONSTRAINT alert_notice_pkey PRIMARY KEY (id);


--
-- Name: alert alert_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert
    ADD CONSTRAINT alert_pkey PRIMARY KEY (id);


--
-- Name: alert_settings alert_settings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_settings
    ADD CONSTRAINT alert_settings_pkey PRIMARY KEY (id);


--
-- Name: alert_thresholds alert_thresholds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_thresholds
    ADD CONSTRAINT alert_thresholds_pkey PRIMARY KEY (group_id);


--
-- Name: allowance allowance_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.allowance
    ADD CONSTRAINT allowance_pkey PRIMARY KEY (topic_id);


--
-- Name: api_key api_key_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (id);


--
-- Name: audit_entry audit_entry_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_entry
    ADD CONSTRAINT audit_entry_pkey PRIMARY KEY (id);


--
-- Name: auth_account auth_account_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_account
    ADD CONSTRAINT auth_account_pkey PRIMARY KEY (id);


--
-- Name: auth_rate_limit auth_rate_limit_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_rate_limit
    ADD CONSTRAINT auth_rate_limit_pkey PRIMARY KEY (id);


--
-- Name: auth_session auth_session_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_session
    ADD CONSTRAINT auth_session_pkey PRIMARY KEY (id);


--
-- Name: auth_user auth_user_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_user
    ADD CONSTRAINT auth_user_pkey PRIMARY KEY (id);


--
-- Name: auth_verification auth_verification_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_verification
    ADD CONSTRAINT auth_verification_pkey PRIMARY KEY (id);


--
-- Name: batch batch_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch
    ADD CONSTRAINT batch_pkey PRIMARY KEY (id);


--
-- Name: consumer_group consumer_group_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.consumer_group
    ADD CONSTRAINT consumer_group_pkey PRIMARY KEY (id);


--
-- Name: cursor cursor_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cursor
    ADD CONSTRAINT cursor_pkey PRIMARY KEY (subscription_id, queue);


--
-- Name: dataset_file dataset_file_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_file
    ADD CONSTRAINT dataset_file_pkey PRIMARY KEY (id);


--
-- Name: dataset_instance dataset_instance_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_instance
    ADD CONSTRAINT dataset_instance_pkey PRIMARY KEY (id);


--
-- Name: dataset dataset_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset
    ADD CONSTRAINT dataset_pkey PRIMARY KEY (id);


--
-- Name: dataset_record dataset_record_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_record
    ADD CONSTRAINT dataset_record_pkey PRIMARY KEY (load_id, "position");


--
-- Name: dataset_run dataset_run_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_run
    ADD CONSTRAINT dataset_run_pkey PRIMARY KEY (id);


--
-- Name: dead_letter dead_letter_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dead_letter
    ADD CONSTRAINT dead_letter_pkey PRIMARY KEY (id);


--
-- Name: delayed_message delayed_message_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.delayed_message
    ADD CONSTRAINT delayed_message_pkey PRIMARY KEY (id);


--
-- Name: deleted_topic deleted_topic_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deleted_topic
    ADD CONSTRAINT deleted_topic_pkey PRIMARY KEY (id);


--
-- Name: demo demo_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.demo
    ADD CONSTRAINT demo_pkey PRIMARY KEY (id);


--
-- Name: dosis_upload dosis_upload_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dosis_upload
    ADD CONSTRAINT dosis_upload_pkey PRIMARY KEY (subscription_id, dossier, queue, "offset");


--
-- Name: file_chunk file_chunk_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.file_chunk
    ADD CONSTRAINT file_chunk_pkey PRIMARY KEY (file_id, "position");


--
-- Name: idempotency_key idempotency_key_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_key
    ADD CONSTRAINT idempotency_key_pkey PRIMARY KEY (topic_id, key);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);


--
-- Name: invitation invitation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.invitation
    ADD CONSTRAINT invitation_pkey PRIMARY KEY (email);


--
-- Name: kafka_partition kafka_partition_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kafka_partition
    ADD CONSTRAINT kafka_partition_pkey PRIMARY KEY (source_id, partition);


--
-- Name: kafka_source kafka_source_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kafka_source
    ADD CONSTRAINT kafka_source_pkey PRIMARY KEY (id);


--
-- Name: kbart_block kbart_block_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kbart_block
    ADD CONSTRAINT kbart_block_pkey PRIMARY KEY (upload_id, epoch, kind, start);


--
-- Name: kbart_upload kbart_upload_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kbart_upload
    ADD CONSTRAINT kbart_upload_pkey PRIMARY KEY (id);


--
-- Name: mark mark_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mark
    ADD CONSTRAINT mark_pkey PRIMARY KEY (subscription_id, queue, first_offset, outcome, cause);


--
-- Name: parked parked_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.parked
    ADD CONSTRAINT parked_pkey PRIMARY KEY (subscription_id, lane, first_offset);


--
-- Name: partner partner_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.partner
    ADD CONSTRAINT partner_pkey PRIMARY KEY (id);


--
-- Name: poll poll_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.poll
    ADD CONSTRAINT poll_pkey PRIMARY KEY (poller_id, number);


--
-- Name: polled_item polled_item_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.polled_item
    ADD CONSTRAINT polled_item_pkey PRIMARY KEY (poller_id, fingerprint);


--
-- Name: poller_defaults poller_defaults_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.poller_defaults
    ADD CONSTRAINT poller_defaults_pkey PRIMARY KEY (id);


--
-- Name: poller poller_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.poller
    ADD CONSTRAINT poller_pkey PRIMARY KEY (id);


--
-- Name: process process_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.process
    ADD CONSTRAINT process_pkey PRIMARY KEY (id);


--
-- Name: pull_answer pull_answer_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_answer
    ADD CONSTRAINT pull_answer_pkey PRIMARY KEY (id);


--
-- Name: pull_consumer pull_consumer_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_consumer
    ADD CONSTRAINT pull_consumer_pkey PRIMARY KEY (subscription_id, name);


--
-- Name: pull_offer pull_offer_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_offer
    ADD CONSTRAINT pull_offer_pkey PRIMARY KEY (id);


--
-- Name: pull_pace pull_pace_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_pace
    ADD CONSTRAINT pull_pace_pkey PRIMARY KEY (subscription_id);


--
-- Name: queue_head queue_head_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.queue_head
    ADD CONSTRAINT queue_head_pkey PRIMARY KEY (topic_id, queue);


--
-- Name: record_finding record_finding_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.record_finding
    ADD CONSTRAINT record_finding_pkey PRIMARY KEY (load_id, "position");


--
-- Name: record_load record_load_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.record_load
    ADD CONSTRAINT record_load_pkey PRIMARY KEY (id);


--
-- Name: record_set record_set_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.record_set
    ADD CONSTRAINT record_set_pkey PRIMARY KEY (dataset_id);


--
-- Name: refresh_token refresh_token_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.refresh_token
    ADD CONSTRAINT refresh_token_pkey PRIMARY KEY (id);


--
-- Name: retry retry_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.retry
    ADD CONSTRAINT retry_pkey PRIMARY KEY (subscription_id, queue, "offset");


--
-- Name: script script_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.script
    ADD CONSTRAINT script_pkey PRIMARY KEY (id);


--
-- Name: script_version script_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.script_version
    ADD CONSTRAINT script_version_pkey PRIMARY KEY (script_id, version);


--
-- Name: sign_in_provider sign_in_provider_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sign_in_provider
    ADD CONSTRAINT sign_in_provider_pkey PRIMARY KEY (id);


--
-- Name: stored_file stored_file_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stored_file
    ADD CONSTRAINT stored_file_pkey PRIMARY KEY (id);


--
-- Name: subscription subscription_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (id);


--
-- Name: topic topic_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.topic
    ADD CONSTRAINT topic_pkey PRIMARY KEY (id);


--
-- Name: totals totals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (id);


--
-- Name: traffic traffic_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.traffic
    ADD CONSTRAINT traffic_pkey PRIMARY KEY (step, "time");


--
-- Name: alert_channel_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX alert_channel_name_key ON public.alert_channel USING btree (name);


--
-- Name: alert_notice_alert_id_channel_id_event_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX alert_notice_alert_id_channel_id_event_key ON public.alert_notice USING btree (alert_id, channel_id, event);


--
-- Name: alert_notice_channel_id_sent_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX alert_notice_channel_id_sent_at_idx ON public.alert_notice USING btree (channel_id, sent_at);


--
-- Name: alert_open_key_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX alert_open_key_key ON public.alert USING btree (open_key);


--
-- Name: alert_resolved_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX alert_resolved_at_idx ON public.alert USING btree (resolved_at);


--
-- Name: api_key_hash_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX api_key_hash_key ON public.api_key USING btree (hash);


--
-- Name: audit_entry_resource_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_entry_resource_idx ON public.audit_entry USING btree (resource);


--
-- Name: auth_account_user_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX auth_account_user_id_idx ON public.auth_account USING btree (user_id);


--
-- Name: auth_rate_limit_key_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX auth_rate_limit_key_key ON public.auth_rate_limit USING btree (key);


--
-- Name: auth_session_token_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX auth_session_token_key ON public.auth_session USING btree (token);


--
-- Name: auth_session_user_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX auth_session_user_id_idx ON public.auth_session USING btree (user_id);


--
-- Name: auth_user_email_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX auth_user_email_key ON public.auth_user USING btree (email);


--
-- Name: auth_verification_identifier_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX auth_verification_identifier_idx ON public.auth_verification USING btree (identifier);


--
-- Name: batch_stage_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batch_stage_idx ON public.batch USING btree (stage) WHERE (stage IS NOT NULL);


--
-- Name: batch_topic_id_queue_end_offset_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX batch_topic_id_queue_end_offset_key ON public.batch USING btree (topic_id, queue, end_offset);


--
-- Name: batch_topic_id_queue_time_end_offset_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batch_topic_id_queue_time_end_offset_idx ON public.batch USING btree (topic_id, queue, "time", end_offset);


--
-- Name: consumer_group_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX consumer_group_name_key ON public.consumer_group USING btree (name);


--
-- Name: dataset_asked_by_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_asked_by_idx ON public.dataset USING btree (asked_by);


--
-- Name: dataset_discover_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_discover_at_idx ON public.dataset USING btree (discover_at);


--
-- Name: dataset_instance_dataset_id_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX dataset_instance_dataset_id_name_key ON public.dataset_instance USING btree (dataset_id, name);


--
-- Name: dataset_instance_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_instance_due_at_idx ON public.dataset_instance USING btree (due_at);


--
-- Name: dataset_instance_file_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_instance_file_id_idx ON public.dataset_instance USING btree (file_id);


--
-- Name: dataset_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX dataset_name_key ON public.dataset USING btree (name);


--
-- Name: dataset_record_children_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_record_children_idx ON public.dataset_record USING gin (children) WHERE (children IS NOT NULL);


--
-- Name: dataset_record_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_record_id_idx ON public.dataset_record USING btree (id);


--
-- Name: dataset_record_parents_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_record_parents_idx ON public.dataset_record USING gin (parents) WHERE (parents IS NOT NULL);


--
-- Name: dataset_record_reference_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_record_reference_idx ON public.dataset_record USING btree (reference) WHERE (reference IS NOT NULL);


--
-- Name: dataset_run_dataset_id_serial_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_run_dataset_id_serial_idx ON public.dataset_run USING btree (dataset_id, serial);


--
-- Name: dataset_run_instance_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_run_instance_id_idx ON public.dataset_run USING btree (instance_id);


--
-- Name: dataset_run_status_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dataset_run_status_idx ON public.dataset_run USING btree (status);


--
-- Name: dead_letter_subscription_id_cause_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dead_letter_subscription_id_cause_idx ON public.dead_letter USING btree (subscription_id, cause);


--
-- Name: dead_letter_subscription_id_queue_offset_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX dead_letter_subscription_id_queue_offset_key ON public.dead_letter USING btree (subscription_id, queue, "offset");


--
-- Name: delayed_message_topic_id_due_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX delayed_message_topic_id_due_at_id_idx ON public.delayed_message USING btree (topic_id, due_at, id);


--
-- Name: dosis_upload_uploaded_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX dosis_upload_uploaded_at_idx ON public.dosis_upload USING btree (uploaded_at);


--
-- Name: idempotency_key_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idempotency_key_created_at_idx ON public.idempotency_key USING btree (created_at);


--
-- Name: invitation_hash_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX invitation_hash_key ON public.invitation USING btree (hash);


--
-- Name: kafka_source_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX kafka_source_name_key ON public.kafka_source USING btree (name);


--
-- Name: kbart_upload_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX kbart_upload_created_at_idx ON public.kbart_upload USING btree (created_at);


--
-- Name: kbart_upload_file_id_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX kbart_upload_file_id_key ON public.kbart_upload USING btree (file_id);


--
-- Name: kbart_upload_name_pattern_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX kbart_upload_name_pattern_idx ON public.kbart_upload USING btree (name_pattern);


--
-- Name: kbart_upload_package_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX kbart_upload_package_id_idx ON public.kbart_upload USING btree (package_id);


--
-- Name: kbart_upload_status_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX kbart_upload_status_idx ON public.kbart_upload USING btree (status);


--
-- Name: partner_dic_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX partner_dic_idx ON public.partner USING btree (dic);


--
-- Name: partner_ico_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX partner_ico_idx ON public.partner USING btree (ico);


--
-- Name: partner_name_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX partner_name_idx ON public.partner USING btree (name);


--
-- Name: poller_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX poller_name_key ON public.poller USING btree (name);


--
-- Name: pull_answer_offer_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX pull_answer_offer_id_idx ON public.pull_answer USING btree (offer_id);


--
-- Name: pull_offer_subscription_id_place_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX pull_offer_subscription_id_place_idx ON public.pull_offer USING btree (subscription_id, place);


--
-- Name: record_load_dataset_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX record_load_dataset_id_idx ON public.record_load USING btree (dataset_id);


--
-- Name: record_load_run_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX record_load_run_id_idx ON public.record_load USING btree (run_id);


--
-- Name: record_set_publisher_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX record_set_publisher_idx ON public.record_set USING btree (publisher);


--
-- Name: script_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX script_name_key ON public.script USING btree (name);


--
-- Name: subscription_group_id_topic_id_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX subscription_group_id_topic_id_key ON public.subscription USING btree (group_id, topic_id);


--
-- Name: subscription_topic_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX subscription_topic_id_idx ON public.subscription USING btree (topic_id);


--
-- Name: topic_name_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX topic_name_key ON public.topic USING btree (name);


--
-- Name: alert_notice alert_notice_alert_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notice
    ADD CONSTRAINT alert_notice_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alert(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: alert_notice alert_notice_channel_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notice
    ADD CONSTRAINT alert_notice_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES public.alert_channel(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: alert_thresholds alert_thresholds_group_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_thresholds
    ADD CONSTRAINT alert_thresholds_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.consumer_group(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: auth_account auth_account_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_account
    ADD CONSTRAINT auth_account_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.auth_user(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: auth_session auth_session_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.auth_session
    ADD CONSTRAINT auth_session_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.auth_user(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: cursor cursor_subscription_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cursor
    ADD CONSTRAINT cursor_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscription(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: dataset_file dataset_file_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_file
    ADD CONSTRAINT dataset_file_id_fkey FOREIGN KEY (id) REFERENCES public.stored_file(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: dataset_instance dataset_instance_dataset_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_instance
    ADD CONSTRAINT dataset_instance_dataset_id_fkey FOREIGN KEY (dataset_id) REFERENCES public.dataset(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: dataset_instance dataset_instance_file_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_instance
    ADD CONSTRAINT dataset_instance_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.dataset_file(id) ON UPDATE CASCADE ON DELETE RESTRICT;


--
-- Name: dataset_run dataset_run_dataset_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_run
    ADD CONSTRAINT dataset_run_dataset_id_fkey FOREIGN KEY (dataset_id) REFERENCES public.dataset(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: dataset_run dataset_run_instance_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dataset_run
    ADD CONSTRAINT dataset_run_instance_id_fkey FOREIGN KEY (instance_id) REFERENCES public.dataset_instance(id) ON UPDATE CASCADE ON DELETE SET NULL;


--
-- Name: dead_letter dead_letter_subscription_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dead_letter
    ADD CONSTRAINT dead_letter_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscription(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: file_chunk file_chunk_file_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.file_chunk
    ADD CONSTRAINT file_chunk_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.stored_file(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: kafka_partition kafka_partition_source_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kafka_partition
    ADD CONSTRAINT kafka_partition_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.kafka_source(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: kbart_block kbart_block_upload_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kbart_block
    ADD CONSTRAINT kbart_block_upload_id_fkey FOREIGN KEY (upload_id) REFERENCES public.kbart_upload(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: kbart_upload kbart_upload_file_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kbart_upload
    ADD CONSTRAINT kbart_upload_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.stored_file(id) ON UPDATE CASCADE ON DELETE SET NULL;


--
-- Name: mark mark_subscription_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mark
    ADD CONSTRAINT mark_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscription(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: parked parked_subscription_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.parked
    ADD CONSTRAINT parked_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscription(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: poll poll_poller_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.poll
    ADD CONSTRAINT poll_poller_id_fkey FOREIGN KEY (poller_id) REFERENCES public.poller(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: polled_item polled_item_poller_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.polled_item
    ADD CONSTRAINT polled_item_poller_id_fkey FOREIGN KEY (poller_id) REFERENCES public.poller(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: pull_answer pull_answer_offer_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pull_answer
    ADD CONSTRAINT pull_answer_offer_id_fkey FOREIGN KEY (offer_id) REFERENCES public.pull_offer(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: queue_head queue_head_topic_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.queue_head
    ADD CONSTRAINT queue_head_topic_id_fkey FOREIGN KEY (topic_id) REFERENCES public.topic(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: retry retry_subscription_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.retry
    ADD CONSTRAINT retry_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscription(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: script_version script_version_script_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.script_version
    ADD CONSTRAINT script_version_script_id_fkey FOREIGN KEY (script_id) REFERENCES public.script(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: subscription subscription_group_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.consumer_group(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: subscription subscription_topic_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_topic_id_fkey FOREIGN KEY (topic_id) REFERENCES public.topic(id) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


