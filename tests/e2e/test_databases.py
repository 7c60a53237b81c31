"""The database connectors against a real PostgreSQL, through ADBC and through ODBC."""

import json
import os
import random
import signal
import subprocess
import time
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import Pqflow
from dataflows import column_types, combine, manual, rows, sent_to, snapshot, write
from postgres import PASSWORD, Postgres, start_postgres
from servers import free_port

ODD = "a\"b'; drop table cities; --]`$1?"
ODD_SQL = '"' + ODD.replace('"', '""') + '"'
ODD_M = ODD_SQL  # M doubles its quotes too.

TABLES = f"""
create domain price as numeric(10, 2);
create table kinds (id int, small smallint, long bigint, exact numeric, price price, single real, wide float8,
    flag boolean, words text, padded char(4), bytes bytea, day date, clock time, stamp timestamp, guid uuid, doc jsonb);
insert into kinds values
    (1, -32768, 9007199254740993, -1234567890123456789.012345678, 0.10, 0.5, 0.30000000000000004, true,
     E'Zürich 😀\\nb', 'ab', '\\x00ff', '0001-01-01', '23:59:59.25', '9999-12-31 23:59:59.123456',
     '6f9619ff-8b86-d011-b42d-00c04fc964ff', '{{"a": 1}}');
insert into kinds (id) values (2);
create table cities (id int, city text, code char(3), n bigint, amount numeric(12, 3), ratio float8,
    day date, stamp timestamp, flag boolean);
insert into cities values
    (1, 'Brno', 'cz', 9007199254740993, 0.1, 'NaN', '2024-01-01', '2024-01-01 10:00:00.5', true),
    (2, 'brno', 'CZ', 9007199254740992, 0.101, 0.1, '2024-01-02', '2024-01-01 10:00:00', false),
    (3, 'Brno ', 'cze', -5, -7, 'Infinity', '2023-12-31', '2024-01-01 09:59:59.999', null),
    (4, null, null, null, null, null, null, null, null),
    (5, '', '', 0, 100, -1, '0001-01-01', '9999-12-31 23:59:59', true),
    (6, 'Örebro', 'se', 5, 5, 5, '9999-12-31', '0001-01-01', false);
create schema sales;
create view sales.big as select n, repeat('x', 100) as filler from generate_series(1, 60000) n;
create table sales.{ODD_SQL} ({ODD_SQL} text);
insert into sales.{ODD_SQL} values ('''; --'), ('other');
create schema sys;
create view sys.databases as select datname::text as name from pg_database where not datistemplate;
"""


@pytest.fixture(scope="module")
def server():
    with start_postgres("log_statement=all") as started:
        started.psql(TABLES)
        yield started


class Job:
    """Runs M in which Db is the server, and checks that its password is never printed or stored."""

    def __init__(self, pqflow: Pqflow, folder: Path, server: Postgres, driver: str) -> None:
        self.pqflow, self.folder, self.server, self.driver = pqflow, folder, server, driver
        self.settings = server.settings
        self.odbc = f"Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={server.port};Database=postgres"
        self.db = (
            f'PostgreSQL.Database("127.0.0.1:{server.port}", "postgres")'
            if driver == "adbc"
            else f'Odbc.DataSource("{self.odbc}")'
        )

    def save(self, text: str) -> Path:
        write(self.folder / "job/pqflow.toml", self.settings)
        return write(self.folder / "job/job.pq", text)

    def call(self, verb: str, text: str, *arguments: object, status: int = 0, **env: str) -> str:
        done = self.pqflow(
            verb, self.save(text), "--trust", *arguments, env=self.server.env | env, status=status
        )
        stored = b"".join(snapshot(self.folder / "workspace").values())
        assert b"planted" not in (done.stdout + done.stderr).encode() + stored
        return done.stdout if status == 0 else done.stdout + done.stderr

    def query(self, expression: str) -> str:
        return f'let Db = {self.db}, T = (s, t) => Db{{[Schema = s, Item = t]}}[Data], Cities = T("public", "cities") in {expression}'

    def value(self, expression: str, **env: str):
        return json.loads(self.call("eval", self.query(expression), "--format", "json", **env))

    def failure(self, expression: str, *arguments: object, **env: str) -> str:
        return self.call("eval", self.query(expression), *arguments, status=1, **env)

    def statements(self, expression: str) -> str:
        start = self.server.log.stat().st_size
        self.value(expression)
        return self.server.log.read_bytes()[start:].decode()

    def send(
        self, name: str, body: str, *settings: str, status: int = 0, accept: tuple[str, ...] = ()
    ) -> str:
        target = f'{self.db}{{[Schema = "public", Item = {name}]}}?[Data]?'
        text = "section S;\n" + sent_to(target, self.query(body), *settings)
        return self.call("run", text, *accept, status=status)


@pytest.fixture(params=["adbc", "odbc"])
def job(request, pqflow, tmp_path, server):
    return Job(pqflow, tmp_path, server, request.param)


@pytest.fixture
def adbc(pqflow, tmp_path, server):
    return Job(pqflow, tmp_path, server, "adbc")


@pytest.mark.parametrize(
    "source", ['T("public", "kinds")', 'Value.NativeQuery(Db, "select * from kinds; -- all")']
)
def test_types_are_exact(job, source):
    expected = """[id = 1, small = -32768, long = 9007199254740993, exact = Decimal.From("-1234567890123456789.012345678"),
        price = 0.1, single = 0.5, wide = 0.1 + 0.2, flag = true, words = "Zürich 😀#(lf)b", padded = "ab  ",
        bytes = #binary({0, 255}), day = #date(1, 1, 1), clock = #time(23, 59, 59.25),
        stamp = #datetime(9999, 12, 31, 23, 59, 59.123456), guid = "6f9619ff-8b86-d011-b42d-00c04fc964ff", doc = "{""a"": 1}"]"""
    result = job.value(f"""let Kinds = {source}, Expected = {expected},
        Row = Record.TransformFields(Kinds{{0}}, {{"guid", Text.Lower}}) in [
        wrong = List.Select(Record.FieldNames(Expected),
            each Record.Field(Row, _) <> Record.Field(Expected, _)),
        others = List.Distinct(Record.FieldValues(Kinds{{1}})),
        types = List.FirstN(Table.Schema(Kinds)[TypeName], 8)]""")
    types = ["Int32", "Int16", "Int64", "Decimal", "Decimal", "Single", "Double", "Logical"]
    assert result == {"wrong": [], "others": [2, None], "types": [f"{name}.Type" for name in types]}


def test_exact_numbers_reach_a_delta_table(job, tmp_path):
    job.call("run", job.query('T("public", "kinds")[[long], [price]]'), "--to", "out")
    assert column_types(tmp_path / "out") == {"long": "long", "price": "decimal(10,2)"}
    assert rows(tmp_path / "out")[0] == {"long": 9007199254740993, "price": Decimal("0.10")}


def test_what_only_postgresql_has(adbc):
    sql = """select timestamptz '2024-03-01 12:00+02' as at, interval '-1 day -0.5 seconds' as span, 12.34::money as cash,
        array[1, 2] as items, 'NaN'::numeric as odd, date 'infinity' as never, timestamp '-infinity' as ever, 1 as at"""
    assert adbc.value(f"""let Row = Value.NativeQuery(Db, "{sql}"){{0}} in {{
        Row[at] = #datetimezone(2024, 3, 1, 10, 0, 0, 0, 0), Row[span] = -#duration(1, 0, 0, 0.5), Row[cash], Row[items],
        Number.IsNaN(Row[odd]), (try Row[never])[HasError], (try Row[ever])[HasError], Row[at2]}}""") == [
        *(True, True, 12.34, "{1,2}", True, True, True, 1)
    ]


def test_navigation(adbc):
    server = f'"127.0.0.1:{adbc.server.port}"'
    assert adbc.value(f"""{{
        Db{{[Name = "sales.big"]}}[Kind], Table.RowCount(Db{{[Schema = "sales", Item = "big"]}}[Data]),
        Db{{[Schema = "public", Item = "absent"]}}?,
        PostgreSQL.Database({server}, "postgres", [HierarchicalNavigation = true])
            {{[Name = "public", Kind = "Schema"]}}[Data]{{[Name = "cities"]}}[Data]{{0}}[city],
        PostgreSQL.Database({server}, "postgres", [Query = "select id from cities order by id desc"])[id],
        Odbc.DataSource("dsn=shop", [HierarchicalNavigation = true]){{[Name = "postgres", Kind = "Database"]}}[Data]
            {{[Name = "public", Kind = "Schema"]}}[Data]{{[Name = "cities", Kind = "Table"]}}[Data]{{1}}[city],
        Odbc.Query([Driver = "PostgreSQL Unicode", Server = "127.0.0.1", Port = {adbc.server.port}, Database = "postgres"],
            "select 7 as n")[n]}}""") == ["View", 60000, None, "Brno", [6, 5, 4, 3, 2, 1], "brno", [7]]


def test_sql_server_navigation_with_a_stand_in_driver(adbc):
    adbc.settings += '[connection."sqlserver://127.0.0.1"]\nkind = "connection-string"\nsecret-env = "MORE"\n'
    password = PASSWORD.replace("}", "}}")
    more = f"Server=127.0.0.1;Port={adbc.server.port};Database=postgres;UID=tester;PWD={{{password}}}"
    query = """{Sql.Databases("127.0.0.1")[Name],
        Sql.Databases("127.0.0.1"){[Name = "postgres"]}[Data]{[Schema = "public", Item = "cities"]}[Data]{0}[city],
        Sql.Database("tcp:127.0.0.1,1433", "postgres", [Query = "select 1 as n"])[n]}"""
    assert adbc.value(query, MORE=more) == [["postgres"], "Brno", [1]]
    adbc.settings += '[connection."mysql://127.0.0.1"]\n'
    assert "No ODBC driver has 'mysql' or 'mariadb'" in adbc.failure('MySQL.Database("127.0.0.1", "a")')


def test_filters_keep_the_meaning_that_they_have_in_m(job):
    cases = {
        '[city] = "Brno"': [1],
        '[city] <> "Brno"': [2, 3, 4, 5, 6],
        '[city] = "" or [city] = "Örebro" or [city] = null': [4, 5, 6],
        '[city] > "Brno"': [2, 3, 6],
        '[code] = "cz "': [1],
        "[n] = 9007199254740993": [1],
        "not ([n] > 0)": [3, 5],
        '[n] = "5"': [],
        "[amount] = 0.1": [1],
        "[ratio] <> 0.1": [1, 3, 4, 5, 6],
        "[ratio] > 0": [2, 3, 6],
        "[stamp] > #datetime(2024, 1, 1, 10, 0, 0) and [flag] = true": [1, 5],
        "[day] < #date(2024, 1, 1)": [3, 5],
    }
    filters = ", ".join(f"Table.SelectRows(Cities, each {condition})[id]" for condition in cases)
    assert dict(zip(cases, job.value(f"{{{filters}}}"), strict=True)) == cases
    assert "cannot apply operator" in job.failure('Table.SelectRows(Cities, each [n] > "a" and [id] = 99)')


def test_random_filters_equal_those_over_a_buffered_table(job):
    constants = {
        "id": ["2", "2.5", "4", "-1", "1e30"],
        "n": ["5", "-5", "9007199254740992", "9007199254740993", "0.5"],
        "amount": ["0.1", "0.101", "-7", "100", "0.1005"],
        "ratio": ["0.1", "5", "#nan", "#infinity", "-1"],
        "city": ['"Brno"', '"brno"', '""', '"Örebro"', '"Brno "'],
        "day": ["#date(2024, 1, 1)", "#date(1, 1, 1)", "#date(9999, 12, 31)"],
        "stamp": [
            "#datetime(2024, 1, 1, 10, 0, 0)",
            "#datetime(2024, 1, 1, 10, 0, 0.5)",
            "#datetime(1, 1, 1, 0, 0, 0)",
        ],
        "flag": ["true", "false"],
    }
    choose = random.Random(6).choice

    def condition(depth: int, columns: list[str]) -> str:
        if depth == 0:
            column = choose(columns)
            return f"[{column}] {choose(['=', '=', '<>', '<', '<=', '>', '>='])} {choose([*constants[column], 'null'])}"
        both = f"({condition(depth - 1, columns)} {choose(['and', 'or'])} {condition(depth - 1, columns)})"
        return choose([both, both, f"(not {both})"])

    names = list(constants)
    tests = [condition(choose([0, 1, 2]), [choose(names), choose(names)]) for _ in range(80)]
    pairs = ", ".join(f"Same(each {test})" for test in tests)
    same = job.value(f"""let All = Table.Buffer(Cities),
        Same = (f) => List.Sort(Table.SelectRows(Cities, f)[id]) = Table.SelectRows(All, f)[id] in {{{pairs}}}""")
    assert [test for test, agrees in zip(tests, same, strict=True) if not agrees] == []


def test_columns_filters_and_limits_reach_the_server(job):
    renamed = 'Table.RenameColumns(Cities, {"city", "Town"})'
    log = job.statements(f'Table.SelectRows({renamed}, each [Town] = "Brno" and [n] > 0)[id]')
    select = next(line for line in log.splitlines() if 'WHERE ("city" = ' in line)
    assert '("n" >= ' in select and '"amount"' not in select
    assert "Brno" not in select or job.driver == "odbc"  # psqlODBC quotes a cursor's parameters itself.
    assert "LIMIT 2" in job.statements(f"Table.FirstN({renamed}, 2)")
    assert job.value('Table.FirstN(Table.SelectRows(Cities, each [city] = "brno"), 1)[id]') == [2]


def test_names_and_values_stay_text(job):
    assert job.value(f"""Table.SelectRows(T("sales", {ODD_M}), each [#{ODD_M}] = "'; --")""") == [
        {ODD: "'; --"}
    ]
    job.server.psql(f"drop table if exists {ODD_SQL}")
    job.send(ODD_M, f"#table({{{ODD_M}}}, {{{{{ODD_M}}}}})")
    assert job.server.psql(f"select {ODD_SQL} from {ODD_SQL}; select count(*) from cities") == [ODD, "6"]


def test_native_query_parameters(job):
    assert job.value("""{
        Value.NativeQuery(Db, "select id, '@city' as t /* @none */ from cities where city = @city or n = @n order by id",
            [city = "' or true --", n = 9007199254740993]),
        Value.NativeQuery(Db, "select id from cities where day = ? and stamp < ? and flag = ? and amount = ? and ? is null",
            {#date(2024, 1, 1), #datetime(2024, 1, 1, 10, 0, 0.6), true, Decimal.From("0.1"), null})}""") == [
        [{"id": 1, "t": "@city"}],
        [{"id": 1}],
    ]
    assert "more parameters than the 1 given" in job.failure('Value.NativeQuery(Db, "select ?, ?", {1})')
    assert "aren't supported by this value" in job.failure('Value.NativeQuery(1, "select 1")')


def test_results_stream_and_free_their_connections(job):
    endless = 'Value.NativeQuery(Db, "select generate_series(1, 1000000000000) as n")'
    assert job.value(f"{endless}{{20000}}[n]") == 20001
    each = 'List.Transform({1..110}, each Value.NativeQuery(Db, "select ? as n", {Int64.From(_)}))'
    assert job.value(f"List.Sum(List.Transform(List.Buffer({each}), each Number.From(_{{0}}[n])))") == 6105


def test_try_sees_a_mistake_in_sql_and_no_connection_fault(job):
    assert job.value('try Value.NativeQuery(Db, "select * from absent") otherwise 0') == 0
    assert "We cannot connect" in job.failure(
        "try Table.RowCount(Cities) otherwise 0", SECRET="planted-wrong"
    )
    cut = "select n, case when n = 300000 then pg_terminate_backend(pg_backend_pid()) end from generate_series(1, 400000) n"
    assert "A statement failed" in job.failure(
        f'try Table.RowCount(Value.NativeQuery(Db, "{cut}")) otherwise 0'
    )
    closed = str(free_port())
    job.settings, job.db = (text.replace(str(job.server.port), closed) for text in (job.settings, job.db))
    assert "We cannot connect" in job.failure("try Table.RowCount(Cities) otherwise 0")


def test_a_query_cannot_change_postgresql_and_can_time_out(adbc):
    adbc.server.psql("create sequence counter")
    assert "read-only" in adbc.failure("""Value.NativeQuery(Db, "select nextval('counter')")""")
    options = '[Query = "select pg_sleep(60)", CommandTimeout = #duration(0, 0, 0, 1)]'
    assert "timeout" in adbc.failure(
        f'PostgreSQL.Database("127.0.0.1:{adbc.server.port}", "postgres", {options})'
    )


def test_an_interrupt_cancels_the_statement(job, program):
    path = job.save(job.query('Value.NativeQuery(Db, "select pg_sleep(200)")'))
    running = "select 1 from pg_stat_activity where wait_event = 'PgSleep'"
    with subprocess.Popen(
        [program, "run", path, "--trust"], env=os.environ | job.server.env, cwd=job.folder
    ) as run:
        while not job.server.psql(running):
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) != 0
    assert job.server.psql(running) == []


def test_hosts_and_credentials_are_needed_and_checked(job):
    host = f"127.0.0.1:{job.server.port}"
    guarded = "try Table.RowCount(Cities) otherwise 0"
    job.call("check", job.query("Cities"))
    assert "SECRET is not set" in job.call("check", job.query("Cities"), status=1, SECRET="")
    job.settings = ""
    assert f"--allow-host {host}" in job.failure(guarded)
    assert f"--allow-host {host}" in job.call("check", job.query("Cities"), status=1)
    assert "no credential" in job.failure(guarded, "--allow-host", host, PGPASSWORD=PASSWORD, PGUSER="tester")
    assert "no credential" in job.call("check", job.query("Cities"), "--allow-host", host, status=1)
    job.settings = job.server.settings.replace(host, f"{host}/other")
    assert "no credential" in job.failure(guarded)


def test_a_connection_string_cannot_lead_elsewhere(adbc):
    odbc = adbc.odbc
    for text, message in {
        odbc + ";Servername=localhost": "a driver and one server",
        "dsn=shop;Server=127.0.0.1": "a driver and one server",
        odbc + ";pqopt={host=localhost}": "keyword 'pqopt'",
        odbc + ";PWD=planted-in-m": "holds a user or password",
        odbc.replace("postgres", "{postgres;Server=localhost}"): "semicolon",
        odbc.replace("PostgreSQL Unicode", "libm.so.6"): "is not installed",
        odbc.replace("127.0.0.1", "127.0.0.1,localhost"): "not one host",
    }.items():
        assert message in adbc.failure(f'Odbc.Query("{text}", "select 1")')


def test_a_destination_is_created_replaced_and_appended_to(job):
    job.server.psql("drop table if exists copy")
    job.send('"copy"', 'T("public", "kinds")')
    job.send('"copy"', 'Table.AddColumn(Table.RemoveColumns(T("public", "copy"), "id"), "id", each 1)')
    job.send('"copy"', '#table({"n"}, {{3}})', manual("Append", n="id"))
    assert job.server.psql("select id from copy order by id") == ["1", "1", "3"]
    columns = "small, long, exact, price, single, wide, flag, words, bytes, day, clock, stamp"
    assert job.server.psql(f"select {columns} from copy where id = 1") == job.server.psql(
        f"select {columns} from kinds"
    )


def test_a_failed_write_changes_nothing(job):
    job.server.psql("""drop table if exists kept, fresh;
        create table kept (n int check (n < 50000), price numeric(6, 2), code varchar(2)); insert into kept values (7)""")
    late = 'Table.AddColumn(Table.FromColumns({{1..9000}}, {"i"}), "n", each if [i] = 8999 then %s else 1, Int64.Type)[[n]]'
    for body, message in {
        late % 'error "bad"': "--accept error-cells",
        late % "50000": "check constraint",
        late % "1.5": "without loss",
        '#table({"price"}, {{1.005}})': "without loss",
        '#table({"code"}, {{"abc"}})': "too long",
        '#table({"other"}, {{1}})': "no column 'other'",
    }.items():
        output = job.send('"kept"', body, status=1)
        assert message in output and "Nothing was committed" in output
    job.send('"fresh"', late % 'error "bad"', status=1)
    assert "do not allow creating" in job.send('"fresh"', late % "1", manual(create=False, n="n"), status=1)
    assert job.server.psql("select n from kept; select to_regclass('fresh') is null") == ["7", "t"]
    job.send('"kept"', late % 'error "bad"', accept=("--accept", "error-cells"))
    assert job.server.psql("select count(*), count(n) from kept") == ["9000|8999"]


def test_an_instant_is_written_whatever_the_zones(job, monkeypatch):
    job.server.psql("drop table if exists instants")
    monkeypatch.setitem(job.server.env, "TZ", "Asia/Tokyo")
    job.send(
        '"instants"',
        '#table({"at", "span"}, {{#datetimezone(2024, 3, 1, 12, 0, 0, 2, 0), #duration(1, 0, 0, 1)}})',
    )
    assert job.server.psql("select at, extract(epoch from span)::int from instants") == [
        "2024-03-01 10:00:00+00|86401"
    ]


def test_a_run_ends_while_an_unread_query_is_still_at_work(adbc):
    slow = 'Value.NativeQuery(Db, "select n, pg_sleep(n / 9000 * 20)::text as z from generate_series(1, 9000) n")'
    assert adbc.value(f"Table.ColumnNames({slow})") == ["n", "z"]
    assert adbc.server.psql("select 1 from pg_stat_activity where wait_event = 'PgSleep'") == []


def test_a_replace_that_would_reach_another_table_is_refused(job):
    job.server.psql("""drop table if exists child, parent; create table parent (id int primary key);
        create table child (p int references parent on delete cascade);
        insert into parent values (1); insert into child values (1)""")
    assert "rows of 'child'" in job.send('"parent"', '#table({"id"}, {{1}})', status=1)
    job.send('"parent"', '#table({"n"}, {{2}})', manual("Append", n="id"))
    assert job.server.psql("select count(*) from parent, child") == ["2"]
    assert "limit of 63 bytes" in job.send(f'"{"n" * 64}"', '#table({"id"}, {{1}})', status=1)


def test_values_at_the_ends_of_their_types(job):
    job.server.psql("""drop table if exists ends; create table ends (day date, stamp timestamp, cash money, n smallint);
        insert into ends select d::date, d::timestamp, 12345678901234567.78, 1
        from unnest(array['infinity', '-infinity', '0044-03-15 BC', '12000-01-01']) d""")
    for column in ("day", "stamp"):
        assert job.value(f'Table.RowCount(Table.SelectRowsWithErrors(T("public", "ends")[[{column}]]))') == 4
    assert job.value('Text.From(T("public", "ends"){0}[cash])') == "12345678901234567.78"
    assert job.value('Table.RowCount(Table.SelectRows(T("public", "ends"), each [n] < 100000))') == 4
    assert job.value("""(try Value.NativeQuery(Db, "select 'infinity'::date d"){0}[d])[HasError]""")


def test_check_looks_for_the_driver(adbc):
    missing = adbc.odbc.replace("PostgreSQL Unicode", "Missing")
    assert "is not installed" in adbc.call("check", f'Odbc.Query("{missing}", "select 1")', status=1)
    assert "password" in adbc.call(
        "eval", f'let S = Odbc.Query("{adbc.odbc};PWD=planted", "") in S', status=1
    )


def test_rejects_and_an_empty_source(job, tmp_path):
    name = f"guarded_{job.driver}"
    body = combine('Folder.Files("in")')
    write(tmp_path / "in/a.csv", "n\n1\nx\n2\n")
    job.send(f'"{name}"', body, accept=("--rejects", "bad"))
    assert [(row["line"], row["n"]) for row in rows(tmp_path / "bad")] == [(3, "x")]
    (tmp_path / "in/a.csv").unlink()
    assert "--accept empty-source" in job.send(f'"{name}"', body, status=1)
    assert job.value(f'T("public", "{name}")[n]') == [1, 2]
