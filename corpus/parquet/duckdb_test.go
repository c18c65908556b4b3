package parquet

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// duckDB moves to an empty folder, and returns a function that runs SQL there.
func duckDB(t *testing.T) func(sql string) string {
	program, err := exec.LookPath("duckdb")
	if err != nil {
		t.Skip("duckdb is not on PATH")
	}
	t.Chdir(t.TempDir())
	return func(sql string) string {
		t.Helper()
		const offline = "SET autoinstall_known_extensions=false; SET threads=1;"
		out, err := exec.Command(program, "-init", os.DevNull, "-batch", "-list", "-noheader", "-c", offline+sql).Output()
		if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it
			t.Fatalf("%s\n%s", sql, exit.Stderr)
		}
		return strings.TrimSpace(string(must(out, err)))
	}
}

func convertFile(t *testing.T, from, to string) {
	t.Helper()
	if _, err := refinedweb.New().Run(t.Context(), corpus.Read(from), corpus.Create(to)); err != nil {
		t.Fatal(err)
	}
}

const everyType = `SELECT i AS id, repeat('é"' || i || chr(10), i % 7) AS text,
	if(i % 3 = 0, NULL, 'https://a.example/' || i % 5) AS url,
	i % 2 = 0 AS flag, (i % 100 - 50)::TINYINT AS tiny, 18446744073709551615::UBIGINT - i::UBIGINT AS huge,
	(i / 7)::FLOAT AS single, [i / 3, 'nan'::DOUBLE, '-inf'::DOUBLE] AS doubles,
	(-i / 100)::DECIMAL(9, 2) AS cents, ((i - 9) * 1234567.891)::DECIMAL(38, 10) AS money,
	DATE '1969-12-25' + i::INT AS day, TIME '23:59:00.5' + to_seconds(i) AS clock,
	if(i = 9, 'infinity', TIMESTAMP '1969-12-31 23:59:58.25' + to_minutes(i)) AS seen,
	TIMESTAMPTZ '2023-06-01 12:00:00+00' AS zoned, TIMESTAMP_NS '2001-02-03 04:05:06.123456789' AS fine,
	to_days(i::INT) AS span, md5(i::TEXT)::UUID AS uuid, unhex(md5(i::TEXT)) AS blob, 'b'::ENUM('a', 'b') AS label,
	[[['u', NULL], [], NULL], [], NULL][i % 4 + 1] AS image_urls,
	if(i % 5 = 0, NULL, {'name': 'n', 'parts': [{'k': i, 'v': NULL::TEXT}, NULL]}) AS meta,
	MAP {'a': [i], 'b': NULL} AS by_name, MAP {i: 'x'} AS by_number, json_object('i', i) AS extra
	FROM range(2500) t(i)`

func TestDuckDBRoundTrip(t *testing.T) {
	query := duckDB(t)
	for _, options := range []string{"COMPRESSION snappy", "COMPRESSION gzip, PARQUET_VERSION v2", "COMPRESSION lz4_raw", "COMPRESSION brotli"} {
		query("COPY (" + everyType + ") TO 'in.parquet' (ROW_GROUP_SIZE 2048, " + options + ")")
		convertFile(t, "in.parquet", "out.parquet")
		if in, out := query("FROM (DESCRIBE 'in.parquet')"), query("FROM (DESCRIBE 'out.parquet')"); in != out {
			t.Fatalf("%s: types\n%s\nbecame\n%s", options, in, out)
		}
		if got := query(`SELECT count(*), count(*) FILTER (a IS DISTINCT FROM b) FROM 'in.parquet' a POSITIONAL JOIN 'out.parquet' b`); got != "2500|0" {
			t.Errorf("%s: rows|changed: %s", options, got)
		}
	}

	convertFile(t, "in.parquet", "out.jsonl.gz")
	columns := query(`SELECT string_agg(column_name || ': ''' || replace(column_type, '''', '''''') || '''', ', ') FROM (DESCRIBE 'in.parquet')`)
	// DuckDB reads a JSON number as a double, and has its own spelling for some types.
	const comparable = "SELECT * EXCLUDE (span, blob, by_number, seen, money), round(money, 4), if(id = 9, NULL, seen::TEXT) FROM "
	columns = strings.NewReplacer("'INTERVAL'", "'TEXT'", "'BLOB'", "'TEXT'", "'MAP(BIGINT, VARCHAR)'", "'JSON'", "seen: 'TIMESTAMP'", "seen: 'TEXT'").Replace(columns)
	lines := "(SELECT * REPLACE (try_cast(seen AS TIMESTAMP) AS seen) FROM read_ndjson('out.jsonl.gz', columns={" + columns + "}))"
	if got := query("SELECT count(*) FROM (" + comparable + "'in.parquet' EXCEPT " + comparable + lines + ")"); got != "0" {
		t.Errorf("%s rows differ as JSON Lines", got)
	}
}

func TestDuckDBLargePages(t *testing.T) {
	query := duckDB(t)
	query("COPY (SELECT if(i = 7, NULL, repeat(md5(i::TEXT), 100 + i % 50)) AS text FROM range(4000) t(i)) TO 'in.parquet'")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	texts, _, err := salvage(t, corpus.Read("in.parquet"))
	runtime.ReadMemStats(&after)
	all := strings.Join(texts, "")
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(all))); err != nil || got != query("SELECT sha256(string_agg(text, '')) FROM 'in.parquet'") {
		t.Errorf("the texts differ, error %v", err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2*uint64(len(all)) {
		t.Errorf("%d bytes allocated for %d of text: the page was held whole", allocated, len(all))
	}
}

func TestDuckDBReadsInferredAndEmptyFiles(t *testing.T) {
	query := duckDB(t)
	must(0, os.WriteFile("in.jsonl", []byte(`{"text":"a","n":1,"mixed":1,"none":null,"meta":{"tags":["x"]}}
{"text":"b","n":2.5,"mixed":"one","late":18446744073709551615}`), 0o600))
	convertFile(t, "in.jsonl", "1.parquet")
	must(0, corpus.CreateLike(t.Context(), "0.parquet", must(corpus.Expand("1.parquet"))[0]).Commit())
	want := "a|1.0|1|JSON|true|x|-\nb|2.5|\"one\"|JSON|true|-|18446744073709551615"
	if got := query("SELECT text, n, mixed, typeof(mixed), none IS NULL, coalesce(meta.tags[1], '-'), coalesce(late::TEXT, '-') FROM '*.parquet'"); got != want {
		t.Errorf("got\n%s", got)
	}
}
