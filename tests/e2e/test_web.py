"""Web.Contents, Web.Headers and OData.Feed, against servers on loopback."""

import gzip
import json
import time

import pytest
from dataflows import snapshot, write
from mocks import Reply, delayed, faulty

NUMBERS = 'Table.FromColumns({{1..60}}, {"n"})'
GET = "Web.Contents(Url, [Query = [n = Text.From([n])]])"


def echo(request):
    seen = {"method": request.method, "target": request.target, "body": request.body.decode()}
    return Reply({**seen, "key": request.headers["X-Key"]})


def doubler(request):
    return Reply(str(2 * int(request.query["n"])))


@pytest.fixture
def ask(pqflow, tmp_path, mock):
    """Runs M in which Url is a server of `handler`, and checks that no planted secret is printed or stored."""

    def run(handler, query, *arguments, verb="eval", status=0, toml="", retries=1):
        server = run.server = mock(handler)
        write(tmp_path / "job/pqflow.toml", f"retries = {retries}\n" + toml.replace("URL", server.url))
        path = write(tmp_path / "job/job.pq", f'let Url = "{server.url}", Result = {query} in Result')
        form = ["--format", "json"] if verb == "eval" else []
        arguments = (verb, path, "--trust", "--allow-host", server.host, *form, *arguments)
        done = pqflow(*arguments, env={"KEY": "planted-key"}, status=status)
        stored = b"".join(snapshot(tmp_path / "workspace").values())
        assert b"planted" not in (done.stdout + done.stderr).encode() + stored
        return json.loads(done.stdout) if status == 0 else done.stderr

    return run


def test_options_shape_the_request(ask):
    options = """[RelativePath = "/a b/c?x=1", Query = [q = "R&D 5%", k = {"1", "2"}],
        Headers = [#"X-Key" = "v"], Content = Text.ToBinary("hello"), Timeout = #duration(0, 0, 1, 0)]"""
    assert ask(echo, f'Json.Document(Web.Contents(Url & "/api/", {options}))') == {
        "method": "POST",
        "target": "/api/a%20b/c?x=1&q=R%26D%205%25&k=1&k=2",
        "body": "hello",
        "key": "v",
    }
    assert "Header" in ask(echo, "Web.Contents(Url, [Header = []])", status=1)


def test_metadata_and_headers(ask):
    headers = {"Content-Type": "text/csv; charset=utf-8", "Content-Encoding": "gzip", "Set-Cookie": "planted"}
    reply = Reply(gzip.compress(b"a,b"), 404, headers)
    query = """let Options = [ManualStatusHandling = {404}], Reply = Web.Contents(Url, Options),
        Meta = Value.Metadata(Reply), Head = Web.Headers(Url, Options)
        in {Meta[Response.Status], Meta[Content.Type], Text.FromBinary(Reply), Meta[Headers],
            Head[#"Content-Type"], Value.Metadata(Head)[Response.Status]}"""
    status, media, body, shown, *head = ask(lambda request: reply, query)
    assert (status, media, body, shown["Content-Encoding"]) == (404, "text/csv", "a,b", "gzip")
    assert head == ["text/csv; charset=utf-8", 404]
    assert [request.method for request in ask.server.requests] == ["GET", "HEAD"]


def test_a_reply_is_fixed_for_the_run_unless_it_is_a_retry(ask):
    counter = iter(range(9))
    calls = ["null", "null", "[IsRetry = true]"]
    calls += [f'[Headers = [T = "{t}"], ExcludedFromCacheKey = {{"T"}}]' for t in "ab"]
    query = "{" + ", ".join(f"Json.Document(Web.Contents(Url, {options}))" for options in calls) + "}"
    assert ask(lambda request: Reply(str(next(counter))), query) == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    "query",
    [
        f'List.Sum(Table.AddColumn({NUMBERS}, "r", each Json.Document({GET}))[r])',
        f'List.Sum(Table.AddColumn({NUMBERS}, "r", each try Json.Document({GET}) otherwise 0)[r])',
        f'List.Sum(Table.TransformColumns(Table.AddColumn({NUMBERS}, "r", each {GET}), {{"r", Json.Document}})[r])',
        f"List.Sum(List.Transform(Table.ToRecords({NUMBERS}), each Json.Document({GET})))",
        f"""List.Sum(List.Transform(Table.ExpandTableColumn(
            Table.AddColumn({NUMBERS}, "r", each Csv.Document({GET}, {{"c"}})), "r", {{"c"}})[c], Number.From))""",
    ],
)
@pytest.mark.parametrize("modern", ["on", "off"])
def test_a_column_of_requests_runs_together_within_the_limit(ask, query, modern):
    assert ask(delayed(doubler, 0.04), query, "--modern", modern) == 60 * 61
    assert len(ask.server.requests) == 60
    assert 8 <= ask.server.most_at_once <= 16


def test_cells_that_share_a_token_or_need_each_other_are_not_cyclic(ask):
    query = """let Token = Json.Document(Web.Contents(Url, [Query = [n = "500"]])),
        Sums = List.Transform({0..9}, (i) => (if i = 0 then 0 else @Sums{i - 1})
            + (if i < 3 then 0 else Token) + Json.Document(Web.Contents(Url, [Query = [n = Text.From(i)]])))
        in List.Max(Sums)"""
    assert ask(doubler, query) == 7000 + 90


def test_rows_that_are_not_wanted_send_and_raise_nothing(ask):
    table = f'Table.AddColumn({NUMBERS}, "r", each Json.Document({GET}))'
    assert ask(doubler, f"{table}{{4}}[r]") == 10
    assert len(ask.server.requests) == 1
    assert ask(doubler, f"Table.SelectRows({table}, each Number.Mod([n], 10) = 0)[r]") == [
        *range(20, 121, 20)
    ]
    assert len(ask.server.requests) == 6

    def failing_later(request):
        return doubler(request) if int(request.query["n"]) <= 3 else Reply(status=500)

    assert ask(failing_later, f"List.FirstN({table}[r], 3)") == [2, 4, 6]


def test_a_post_is_sent_once_and_only_if_demanded(ask):
    post = "Web.Contents(Url, [Query = [n = Text.From([n])], Content = #binary({})])"
    table = f'Table.AddColumn({NUMBERS}, "r", each Json.Document({GET}) + Json.Document({post}))'
    assert ask(doubler, f"let T = {table} in List.FirstN(T[r], 5) & {{T{{0}}[r]}}") == [4, 8, 12, 16, 20, 4]
    assert [each.query["n"] for each in ask.server.requests if each.method == "POST"] == list("12345")
    for failure in (Reply(reset=True), Reply(status=503)):
        query = "try Binary.Buffer(Web.Contents(Url, [Content = #binary({1})])) otherwise 0"
        assert "POST request" in ask(lambda request, reply=failure: reply, query, status=1)
        assert len(ask.server.requests) == 1


def test_failing_requests_change_nothing(ask):
    query = f'Table.AddColumn({NUMBERS}, "r", each try Json.Document({GET}) otherwise 0)[r]'
    assert ask(faulty(doubler), query, retries=9) == [*range(2, 121, 2)]
    assert len(ask.server.requests) > 60


def test_try_sees_a_missing_page_but_no_fault(ask):
    query = (
        "try Text.FromBinary(Web.Contents(Url, [Timeout = #duration(0, 0, 0, 0.2)])) catch (e) => e[Message]"
    )
    assert ask(lambda request: Reply(status=404), query).endswith("(404): Not Found")
    for reply in (Reply(status=503), Reply(status=401), Reply(reset=True), Reply(b"1234", cut=True)):
        assert "DataSource.Error" in ask(lambda request, reply=reply: reply, query, status=1)
    assert "nothing came" in ask(lambda request: time.sleep(3) or Reply(), query, status=1, retries=0)


def test_computed_addresses_and_redirects_need_an_allowed_host(ask, mock):
    other = mock(echo)
    computed = "try Binary.Buffer(Web.Contents(Text.FromBinary(Web.Contents(Url)))) otherwise 0"
    assert f"--allow-host {other.host}" in ask(lambda request: Reply(other.url), computed, status=1)
    redirect = Reply(status=302, headers={"Location": other.url})
    query = 'try Json.Document(Web.Contents(Url, [Headers = [#"X-Key" = "mine"]]))[key] otherwise 0'
    assert f"--allow-host {other.host}" in ask(lambda request: redirect, query, status=1)
    assert other.requests == []
    assert ask(lambda request: redirect, query, "--allow-host", other.host) is None


def test_a_header_with_a_line_break_is_refused(ask):
    query = 'try Binary.Buffer(Web.Contents(Url, [Headers = [A = "b#(cr,lf)C: d"]])) otherwise 0'
    assert "line break" in ask(echo, query, status=1)
    assert ask.server.requests == []


@pytest.mark.parametrize("status", [400, 403, 500])
def test_secrets_that_a_server_quotes_are_not_shown(ask, status):
    def quoting(request):
        return Reply(f"{request.target} {request.headers['Authorization']} {request.body.decode()}", status)

    query = """Csv.Document(Web.Contents(Url & "/a?sig=planted-sig", [ApiKeyName = "api_key",
        Headers = [Authorization = "Bearer planted-header"], Content = Text.ToBinary("secret=planted-form")]))"""
    toml = '[connection."URL"]\nkind = "api-key"\nsecret-env = "KEY"'
    assert str(status) in ask(quoting, query, "--to", "out", verb="run", status=1, toml=toml)
    assert ask.server.requests[0].query == {"sig": "planted-sig", "api_key": "planted-key"}
    assert "no API key" in ask(quoting, query, status=1)


def test_replies_beyond_the_memory_budget_are_kept_on_disk(ask):
    body = bytes(range(256)) * (100 << 12)
    query = """let Files = List.Transform({"1", "2", "3"}, each Web.Contents(Url, [RelativePath = _]))
        in List.Transform(Files & Files, each Binary.ToList(Binary.Range(_, 104857597, 3)))"""
    assert ask(lambda request: Reply(body), query) == [[253, 254, 255]] * 6
    assert len(ask.server.requests) == 3


METADATA = """<edmx:Edmx xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx" Version="4.0"><edmx:DataServices>
<Schema xmlns="http://docs.oasis-open.org/odata/ns/edm" Namespace="Shop" Alias="S">
<EntityType Name="Thing"><Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.Int64"/></EntityType>
<EntityType Name="Order" BaseType="S.Thing"><Property Name="Day" Type="Edm.Date"/>
  <NavigationProperty Name="Lines" Type="Collection(Shop.Line)"/><Property Name="Ship" Type="Shop.Ship"/></EntityType>
<EntityType Name="Line" BaseType="Shop.Thing"><Property Name="Price" Type="Edm.Decimal"/></EntityType>
<ComplexType Name="Ship"><Property Name="At" Type="Edm.DateTime"/><Property Name="Wait" Type="Edm.Duration"/></ComplexType>
<EntityContainer Name="C"><EntitySet Name="Orders" EntityType="Shop.Order"/></EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>"""
ORDERS = (
    'OData.Feed(Url & "/shop", null, [Implementation = "2.0"]){[Name = "Orders", Signature = "table"]}[Data]'
)


def shop(request):
    """Thirty orders in pages of four, of which the second is empty."""
    root = f"http://{request.headers['Host']}/shop"
    path = request.path.removeprefix("/shop").strip("/")
    if path == "$metadata":
        return Reply(METADATA, headers={"Content-Type": "application/xml"})
    if not path:
        return Reply({"@odata.context": f"{root}/$metadata", "value": [{"name": "Orders", "url": "Orders"}]})
    body = {"@odata.context": f"{root}/$metadata#{path}"}
    if path.endswith("/Lines"):
        return Reply({**body, "value": [{"Id": int(path[7:-7]), "Price": "1.5"}]})
    page = int(request.query.get("$skiptoken", 0))
    start = 4 * max(page - 1, 0)
    ship = {"At": "2024-03-15T12:00:00", "Wait": "PT2H"}
    ids = [] if page == 1 else range(start, min(start + 4, 30))
    body["value"] = [{"@odata.etag": "e", "Id": n, "Day": "2024-03-15", "Ship": ship} for n in ids]
    if "$expand" in request.query:
        body["value"] = [{"Id": n, "Lines": [{"Id": 1, "Price": 2}]} for n in ids]
    if start + 4 < 30:
        body["@odata.nextLink"] = f"Orders?$skiptoken={page + 1}"
    return Reply(body)


def test_a_feed_has_every_page_and_the_declared_types(ask):
    query = f"""let T = {ORDERS} in {{Table.ColumnNames(T), T[Id], T{{0}}[Day] = #date(2024, 3, 15),
        T{{0}}[Ship] = [At = #datetime(2024, 3, 15, 12, 0, 0), Wait = #duration(0, 2, 0, 0)]}}"""
    assert ask(faulty(shop), query, retries=9) == [["Id", "Day", "Ship", "Lines"], [*range(30)], True, True]


def test_related_rows_are_fetched_together(ask):
    query = f'Table.ExpandTableColumn({ORDERS}, "Lines", {{"Id", "Price"}}, {{"L", "Price"}})[[L], [Price]]'
    assert ask(delayed(shop, 0.02), query) == [{"L": n, "Price": 1.5} for n in range(30)]
    assert ask.server.most_at_once > 1


def test_select_and_expand_in_the_address_and_only_the_first_page(ask):
    query = 'Table.FirstN(OData.Feed(Url & "/shop/Orders?$select=Id&$expand=Lines($top=1)"), 1)'
    assert ask(shop, query) == [{"Id": 0, "Lines": [{"Id": 1, "Price": 2}]}]
    assert len(ask.server.requests) == 2


def test_a_services_own_parameters_go_with_its_metadata_and_related_rows(ask):
    query = 'OData.Feed(Url & "/shop/Orders?$top=4", null, [Query = [client = "7"]]){0}[Lines][Id]'
    assert ask(shop, query) == [0]
    assert [each.query for each in ask.server.requests[1:]] == [{"client": "7"}] * 2


def test_a_feed_of_version_2(ask):
    def old(request):
        if request.path.endswith("$metadata"):
            return shop(request)
        row = {"__metadata": {}, "Id": "9007199254740993", "Ship": {"At": "/Date(86400000)/"}}
        return Reply(
            {"d": {"results": [row], **({} if request.query else {"__next": "Orders?$skiptoken=1"})}}
        )

    query = 'let T = OData.Feed(Url & "/shop/Orders") in {T[Id], T{1}[Ship][At]}'
    assert ask(old, query) == [[9007199254740993] * 2, "1970-01-02T00:00:00"]


def test_a_feed_never_ends_early(ask, mock):
    other = mock(shop)

    def after_first(reply):
        return lambda request: reply if request.query else shop(request)

    def leading_to(link):
        return after_first(
            Reply({"@odata.context": "$metadata#Orders", "value": [], "@odata.nextLink": link})
        )

    query = f"try Table.RowCount({ORDERS}) otherwise 0"
    assert "(404)" in ask(after_first(Reply(status=404)), query, status=1)
    assert "circle" in ask(leading_to("Orders?$skiptoken=1"), query, status=1)
    assert f"--allow-host {other.host}" in ask(leading_to(other.url), query, status=1)
    assert other.requests == []


def test_a_compressed_reply_that_is_cut_short_is_a_fault(ask):
    whole = gzip.compress(json.dumps([*range(9999)]).encode())
    reply = Reply(whole[: len(whole) // 2], headers={"Content-Encoding": "gzip"})
    assert "cut short" in ask(
        lambda request: reply, "try Binary.Length(Web.Contents(Url)) otherwise 0", status=1
    )


@pytest.mark.parametrize(
    "options",
    ['Headers = [Key = "planted"]', 'Query = [k = "planted"]', 'Content = Text.ToBinary("k=planted")'],
)
def test_quoted_code_hides_a_requests_texts(ask, options):
    query = f"Csv.Document(Web.Contents(Url, [{options}]))"
    assert '"***"' in ask(lambda request: Reply(status=404), query, verb="run", status=1)
    assert "SyntaxError" in ask(echo, query + " +* 1", verb="run", status=1)


def test_a_secret_that_comes_back_as_data_is_hidden_in_messages(ask):
    toml = '[connection."URL"]\nkind = "api-key"\nheader = "X-Key"\nsecret-env = "KEY"'
    query = '#table({"n"}, {{Number.From(Json.Document(Web.Contents(Url))[key])}})'
    assert "***" in ask(echo, query, verb="run", status=1, toml=toml)


def test_a_relative_path_may_hold_a_number_sign(ask):
    query = 'Json.Document(Web.Contents(Url & "/a?x=1", [RelativePath = "Q1 #2.csv"]))[target]'
    assert ask(echo, query) == "/a/Q1%20%232.csv?x=1"


def test_check_follows_the_options_that_choose_a_credential(pqflow, tmp_path, mock):
    server = mock(echo)
    write(
        tmp_path / "job/pqflow.toml",
        f'[connection."{server.url}/api"]\nkind = "bearer"\nsecret-env = "UNSET"',
    )
    for options, problem in {'RelativePath = "api/a"': "UNSET", 'ApiKeyName = "k"': "no API key"}.items():
        path = write(tmp_path / "job/job.pq", f'Csv.Document(Web.Contents("{server.url}", [{options}]))')
        assert problem in pqflow("check", path, "--trust", "--allow-host", server.host, status=1).stdout
    assert server.requests == []


def test_a_next_link_may_be_a_query_alone(ask):
    def feed(request):
        if request.path.endswith("$metadata"):
            return shop(request)
        more = {} if request.query else {"@odata.nextLink": "?$skiptoken=1"}
        return Reply({"@odata.context": "$metadata#Orders", "value": [{"Id": len(request.query)}], **more})

    assert ask(feed, 'OData.Feed(Url & "/shop/Orders")[Id]') == [0, 1]


def test_a_feed_keeps_to_the_request_timeout(ask):
    message = ask(delayed(shop, 3), ORDERS, status=1, toml="request-timeout = 1", retries=0)
    assert "nothing came for 1 seconds" in message
