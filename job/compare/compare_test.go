package compare_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/job/compare"
	"github.com/refinedweb-go/refinedweb/linefix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a job on some JSON Lines, in two files, and returns its output folder.
func run(t *testing.T, j job.Job, lines ...string) string {
	t.Helper()
	dir := t.TempDir()
	for part := range slices.Chunk(lines, len(lines)/2+1) {
		name := filepath.Join(dir, fmt.Sprint(len(j.Inputs), ".jsonl"))
		must(t, os.WriteFile(name, []byte(strings.Join(part, "\n")), 0o666))
		j.Inputs = append(j.Inputs, name)
	}
	j.Output = filepath.Join(dir, "out")
	_, err := j.Run(t.Context())
	must(t, err)
	return j.Output
}

// compared returns the comparison, and all that it shows.
func compared(t *testing.T, c compare.Config, a, b string) (*compare.Comparison, string) {
	t.Helper()
	comparison, err := c.Compare(t.Context(), a, b)
	must(t, err)
	html, err := comparison.HTML()
	must(t, err)
	return comparison, comparison.String() + string(html)
}

func record(url, text string) string { return fmt.Sprintf(`{"url":%q,"text":%q}`, url, text) }

func TestCountsAreThoseOfBruteForce(t *testing.T) {
	const urls, texts = 3000, 3
	random := rand.New(rand.NewPCG(1, 2))
	var copies [2][urls][texts]int64
	var outputs [2]string
	for side := range outputs {
		var lines []string
		for range 2 * urls {
			url, text := random.IntN(urls), random.IntN(texts)
			copies[side][url][text]++
			lines = append(lines, record(fmt.Sprint("http://a.example/", url), fmt.Sprint("text ", text)))
		}
		outputs[side] = run(t, job.Job{}, lines...)
	}
	var want [4]int64
	for url := range urls {
		var a, b int64
		for text := range texts {
			same := min(copies[0][url][text], copies[1][url][text])
			want[0] += same
			a += copies[0][url][text] - same
			b += copies[1][url][text] - same
		}
		want[1] += min(a, b)
		want[2] += a - min(a, b)
		want[3] += b - min(a, b)
	}

	c := compare.Default()
	roomy, _ := compared(t, c, outputs[0], outputs[1])
	d := roomy.Documents
	if got := [4]int64{d.Same, d.Changed, d.Only[0], d.Only[1]}; got != want {
		t.Errorf("same, changed, only A and only B are %v, want %v", got, want)
	}
	if len(d.ChangedSamples) != c.Samples || len(d.OnlySamples[1]) != c.Samples {
		t.Errorf("the samples are %+v", d)
	}
	for _, change := range d.ChangedSamples {
		if change.Texts[0] == change.Texts[1] {
			t.Errorf("%+v shows no change", change)
		}
	}
	c.Memory, c.Workers = 1<<10, 1
	if spilled, _ := compared(t, c, outputs[0], outputs[1]); !reflect.DeepEqual(spilled.Documents, d) {
		t.Error("memory or workers changed the result")
	}
}

func TestSamplesShowTheDifferenceAsText(t *testing.T) {
	same := strings.Repeat("слово ", 500)
	a := run(t, job.Job{}, record("u1", same+"first ending"), `{"url":"<b>u2","text":"<script>\u001b[2J"}`, `{"text":"unnamed"}`)
	b := run(t, job.Job{}, record("u1", same+"second ending"), `{"text":"unnamed"}`)
	comparison, shown := compared(t, compare.Default(), a, b)
	for _, want := range []string{"first ending", "second ending", "&lt;script&gt;", "&lt;b&gt;u2", "matched by their text"} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in\n%s", want, shown)
		}
	}
	if strings.Contains(comparison.String(), "\x1b") || comparison.Documents.Same != 1 {
		t.Errorf("the comparison is %q", comparison)
	}
}

func TestAddressesAreMaskedIfEitherRunMaskedThem(t *testing.T) {
	cutInTwo := strings.Repeat("x", 590) + " lovelace@mail.test secret"
	masked := run(t, job.Job{Stages: []refinedweb.Stage{linefix.DefaultPII().Stage()}}, record("u1", "Ask lovelace@mail.test"))
	plain := run(t, job.Job{}, record("u1", "Ask lovelace@mail.test secret"), record("u2", cutInTwo))
	c := compare.Default()
	if _, shown := compared(t, c, plain, masked); strings.Contains(shown, "lovelace") || !strings.Contains(shown, "secret") {
		t.Errorf("it shows\n%s", shown)
	}
	c.Mask = strings.NewReplacer("secret", "").Replace
	if _, shown := compared(t, c, plain, run(t, job.Job{}, record("u3", "Other"))); strings.Contains(shown, "secret") || !strings.Contains(shown, "lovelace") {
		t.Errorf("with a mask of the caller's it shows\n%s", shown)
	}
}

func TestSettingsAndStagesAreAligned(t *testing.T) {
	with := func(config string, names ...string) string {
		j := job.Job{About: job.About{Config: config}}
		for _, name := range names {
			j.Stages = append(j.Stages, refinedweb.Rename(linefix.DefaultPII().Stage(), name))
		}
		return run(t, j, record("u", "text"))
	}
	a := with("same = 1\n[t]\nlist = ['x', 'y']\n[[many]]\nk = 0.5", "one", "moved", "two", "gone")
	b := with("same = 1\n[t]\nlist = ['x']\nnew = true", "one", "added", "two", "moved")
	comparison, _ := compared(t, compare.Config{}, a, b)
	if got := fmt.Sprintf("%q", comparison.Settings[1:]); got != `[{"many.1.k" ["0.5" ""]} {"t.list" ["x, y" "x"]} {"t.new" ["" "true"]}]` {
		t.Errorf("after the inputs, the settings are %s", got)
	}
	var rows []string
	for _, pair := range comparison.Funnel {
		var names [2]string
		for i, stage := range pair {
			if stage != nil {
				names[i] = stage.Name
			}
		}
		rows = append(rows, names[0]+"/"+names[1])
	}
	if got := strings.Join(rows, " "); got != "read/read one/one /added moved/ two/two gone/ /moved" {
		t.Errorf("the funnel is %s", got)
	}
}

func TestAMissingShardIsNotTakenForDroppedDocuments(t *testing.T) {
	lines := []string{record("u1", "one"), record("u2", "two"), record("u3", "three")}
	a, b := run(t, job.Job{}, lines...), run(t, job.Job{}, lines...)
	must(t, os.Remove(filepath.Join(b, "data", "1.jsonl")))
	comparison, shown := compared(t, compare.Default(), a, b)
	if comparison.Documents != nil || !strings.Contains(shown, "holds 2 documents, but its run wrote 3") {
		t.Errorf("it shows\n%s", shown)
	}
}

func TestSamplesDoNotDependOnWhichShardIsReadFirst(t *testing.T) {
	// What is sought ends the first shard and starts the second, so two workers meet the second first.
	shards := func(last, first string) []string {
		filler := slices.Repeat([]string{record("filler", "filler")}, 5000)
		return slices.Concat(filler, []string{last, first}, filler[1:])
	}
	dropAsText := refinedweb.Step("drop", "1", func(doc *refinedweb.Document, _ *refinedweb.Notes) error { return refinedweb.Drop(doc.Text) })
	dropping := run(t, job.Job{Stages: []refinedweb.Stage{dropAsText}, Rejected: true}, shards(record("u", "early"), record("u", "late"))...)
	unnamed := run(t, job.Job{}, shards(`{"text":"twice"}`, `{"text":"twice"}`)...)
	small := run(t, job.Job{}, record("u", "kept"), record("filler", "filler"))
	for _, other := range []string{dropping, unnamed} {
		var samples [2][2][]compare.Sample
		for i := range samples {
			c := compare.Default()
			c.Workers = i + 1
			comparison, _ := compared(t, c, small, other)
			samples[i] = comparison.Documents.OnlySamples
		}
		if !reflect.DeepEqual(samples[0], samples[1]) {
			t.Errorf("one worker gives %q, and two give %q", samples[0], samples[1])
		}
	}
}
