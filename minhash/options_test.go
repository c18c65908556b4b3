package minhash

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
)

// runWithField runs stages on texts that each have a field with a JSON value, unless that is empty.
func runWithField(t *testing.T, p *refinedweb.Pipeline, texts []string, field string, values ...string) (out []refinedweb.Document, err error) {
	docs := make([]refinedweb.Document, len(texts))
	for i, text := range texts {
		docs[i].Text = text
		docs[i].Fields.SetText("id", strconv.Itoa(i))
		if i < len(values) && values[i] != "" {
			docs[i].Fields.SetJSON(field, values[i])
		}
	}
	p.TempDir = t.TempDir()
	_, err = p.Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), collect(&out))
	return out, err
}

func TestCountsAddUpOverStages(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	a, b, c := prose(rng, 200), prose(rng, 200), prose(rng, 20)
	texts := []string{a, b, a + " end", a, a + " end", c, a + " end", c}
	for annotate, want := range map[bool]string{false: "0:5 1:1 5:12", true: "0:5 1:1 2:0 3:0 4:0 5:12 6:0 7:0"} {
		config := Default()
		config.Counts, config.Annotate = true, annotate
		p := refinedweb.New(Copies{Counts: true, Annotate: annotate}.Stage(), config.Stage())
		out, err := runWithField(t, p, texts, CountField, "", "null", "", "", "", "", "", "11")
		var got []string
		for _, doc := range out {
			count, _ := doc.Fields.Get(CountField)
			got = append(got, doc.Name()+":"+count)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("annotate %v: got %v, error %v; want %s", annotate, got, err, want)
		}
	}
}

func TestKeepNewest(t *testing.T) {
	text := prose(rand.New(rand.NewPCG(2, 2)), 200)
	texts := []string{text, text + " end", text + " end", text + " the end"}
	config := Default()
	config.Keep = Newest
	p := refinedweb.New(Copies{KeepNewest: true}.Stage(), config.Stage())
	out, err := runWithField(t, p, texts, "timestamp", `"2023-05-01T10:00:00Z"`, `"2019-01-01"`, `"2023-05-01T09:00:00-02:00"`, "")
	if err != nil || len(out) != 1 || out[0].Name() != "2" {
		t.Errorf("kept %v, error %v", out, err)
	}

	config.DateField = "crawled"
	if _, err := runWithField(t, refinedweb.New(config.Stage()), texts, "date", `"2020-01-01"`); err == nil || !strings.Contains(err.Error(), "none has a date in crawled") {
		t.Errorf("a wrong field: %v", err)
	}
}

func TestDatesInManyForms(t *testing.T) {
	rising := []string{
		`null`, `"1851-09-18"`, `"1999"`, `"2001/02/03"`, `1000000000`, `"20020101"`, `"Mon, 02 Jan 2006 15:04:05 GMT"`,
		`"2013-05-18 05:48:54"`, `"2013-05-18 05:48:55+00"`, `"2013-05-18 05:48:56 +0000"`, `"2013-05-18 05:48:57 UTC"`, `"2013-05-18T05:48:57.5Z"`,
		`1556019600000`, `"20200101120000"`, `1600000000000000`, `1700000000000000000`, `"2024-05"`,
	}
	var last uint64
	for i, value := range rising {
		date := dateOf(refinedweb.Document{Fields: refinedweb.Fields{{Name: "meta", Value: `{"timestamp":` + value + "}"}}}, "")
		if i > 0 && date <= last {
			t.Errorf("%s is not after %s", value, rising[i-1])
		}
		last = date
	}
}

func TestAgainstOnly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	links, own := chain(rng, 12), prose(rng, 200)
	// 0 and 1 resemble a protected text each, and 2 only resembles 1.
	texts := []string{links[0], links[6], links[8], own, own, links[0]}
	p := refinedweb.Pipeline{Protected: source("old", []string{links[1], links[4]})}
	config := Default()
	config.AgainstOnly = true
	o := run(t, p, config.Stage(), texts)
	wantKept(t, o, 2, 3, 4)
	var named []string
	for _, record := range o.evidence {
		named = append(named, record.Fields.Text("protected_document"))
	}
	if o.rejected["protected_near_duplicate"] != 3 || !slices.Equal(named, []string{"old0", "old1", "old0"}) {
		t.Errorf("rejected %v for %v", o.rejected, named)
	}

	p.Protected = source("old", []string{"b"})
	wantKept(t, run(t, p, Copies{AgainstOnly: true}.Stage(), []string{"a", "b", "a", "b"}), 0, 2)

	if _, err := runWithField(t, refinedweb.New(config.Stage()), texts, ""); err == nil || !strings.Contains(err.Error(), "no protected corpus") {
		t.Errorf("without a protected corpus: %v", err)
	}
}

func TestZeroNumbers(t *testing.T) {
	if got := zeroNumbers("Up 1,204.50 (٣٫٥%) in Q3, 2024. 7."); got != "Up 0 (0%) in Q0, 0. 0." {
		t.Errorf("got %q", got)
	}
	var reports []string
	for i := range 100 {
		reports = append(reports, fmt.Sprintf("On day %d the gauge read %d.%d mm, with %d hours of sun and %d ships in port.", i, 7*i, i%10, i%12, 1000*i))
	}
	config := Default()
	wantKept(t, run(t, refinedweb.Pipeline{}, config.Stage(), reports[:3]), 0, 1, 2)
	config.ZeroNumbers = true
	wantKept(t, run(t, refinedweb.Pipeline{}, config.Stage(), reports), 0)
}

func TestGroupsAreDeduplicatedApart(t *testing.T) {
	long := prose(rand.New(rand.NewPCG(4, 4)), 300)
	for _, stage := range []refinedweb.Stage{Default().Stage(), DefaultCopies().Stage()} {
		p := refinedweb.New(stage)
		p.GroupBy = "language"
		out, err := runWithField(t, p, []string{long, long, long, "hotel", "hotel", "hotel"}, "language", `"en"`, `"de"`, `"en"`, `"en"`, `"de"`, `"de"`)
		if got := (outcome{out: out}).kept(); err != nil || !slices.Equal(got, []int{0, 1, 3, 4}) {
			t.Errorf("%s kept %v, error %v", stage.Name(), got, err)
		}
	}
}

func TestACountThatIsMissingIsOne(t *testing.T) {
	// pandas writes NaN in the rows that lack a column.
	out, err := runWithField(t, refinedweb.New(Copies{Counts: true}.Stage()), []string{"a", "b", "b"}, CountField, "NaN", "NaN", "2.0")
	var got []string
	for _, doc := range out {
		count, _ := doc.Fields.Get(CountField)
		got = append(got, count)
	}
	if err != nil || !slices.Equal(got, []string{"1", "3"}) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestADateIsTheSameInEveryTimeZone(t *testing.T) {
	const date = "Mon, 02 Jan 2006 15:04:05 PST"
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.UTC
	here, _ := parseDate(date)
	time.Local = time.FixedZone("PST", -8*60*60)
	if there, _ := parseDate(date); !here.Equal(there) {
		t.Errorf("it is %v on one machine and %v on another", here.UTC(), there.UTC())
	}
}
