package decontam

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// rows returns a source of the given JSON objects.
func rows(objects ...string) refinedweb.Source {
	var records []refinedweb.Document
	for i, object := range objects {
		origin := refinedweb.Origin{File: "sets/test.jsonl", Position: int64(i + 1)}
		records = append(records, refinedweb.Document{Fields: value(object).members(), Origin: origin})
	}
	return refinedweb.FromSeq(slices.Values(records))
}

func TestPublishedShapes(t *testing.T) {
	item := func(id, passage, question string, answers ...string) []Item {
		return []Item{{ID: id, Question: question, Answers: answers, Passage: passage}}
	}
	const first = "test.jsonl:1"
	for name, c := range map[string]struct {
		rows   string
		fields []string
		want   []Item
	}{
		"GSM8K":            {rows: `{"question":"Q","answer":"so\n#### 4"}`, want: item(first, "", "Q", "so\n#### 4")},
		"MATH":             {rows: `{"problem":"Q","level":"Level 1","solution":"S","answer":7}`, want: item(first, "", "Q", "7", "S")},
		"MMLU":             {rows: `{"question":"Q","subject":"law","choices":["x","y"],"answer":1}`, want: item(first, "", "Q", "x", "y")},
		"MMLU, first form": {rows: `{"input":"Q","A":"x","B":"y","target":"B"}`, want: item(first, "", "Q", "x", "y")},
		"C-Eval":           {rows: `{"id":0,"question":"问","A":"甲","B":"乙","answer":"A","explanation":""}`, want: item("0", "", "问", "甲", "乙")},
		"ARC":              {rows: `{"id":"M1","question":"Q","choices":{"text":["x","y"],"label":["A","B"]},"answerKey":"A"}`, want: item("M1", "", "Q", "x", "y")},
		"ARC, first form": {
			rows: `{"id":"M1","question":{"stem":"Q","choices":[{"text":"x","label":"A"},{"text":"y","label":"B"}]},"answerKey":"A"}`,
			want: item("M1", "", "Q", "x", "y"),
		},
		"HellaSwag":  {rows: `{"ind":4,"ctx_a":"a","ctx":"Q","endings":["x","y"],"label":"1"}`, want: item(first, "", "Q", "x", "y")},
		"WinoGrande": {rows: `{"sentence":"Q _","option1":"x","option2":"y","answer":"2"}`, want: item(first, "", "Q _", "x", "y")},
		"COPA":       {rows: `{"premise":"Q","question":"cause","choice1":"x","choice2":"y"}`, want: item(first, "", "Q", "x", "y")},
		"PIQA":       {rows: `{"goal":"Q","sol1":"x","sol2":"y","label":0}`, want: item(first, "", "Q", "x", "y")},
		"BoolQ":      {rows: `{"question":"Q","answer":true,"passage":"P"}`, want: item(first, "P", "Q", "true")},
		"SQuAD": {
			rows: `{"id":"5a","title":"T","context":"P","question":"Q","answers":{"text":["x"],"answer_start":[7]}}`,
			want: item("5a", "P", "Q", "x"),
		},
		"SQuAD, first form": {
			rows: `{"version":"1.1","data":[{"title":"T","paragraphs":[{"context":"P","qas":[` +
				`{"id":"a","question":"Q","answers":[{"text":"x","answer_start":7}]},{"id":"b","question":"R","answers":[]}]}]}]}`,
			want: append(item("a", "P", "Q", "x"), item("b", "P", "R")...),
		},
		"TriviaQA": {
			rows: `{"question":"Q","question_id":"tc_2","answer":{"aliases":["x"],"normalized_aliases":["n"],"type":"Entity","value":"y"}}`,
			want: item("tc_2", "", "Q", "x", "y"),
		},
		"HumanEval":  {rows: `{"task_id":"H/0","prompt":"def f():","canonical_solution":"pass","test":"assert"}`, want: item("H/0", "", "def f():", "pass")},
		"GPQA":       {rows: `{"Question":"Q","Correct Answer":"xx","Incorrect Answer 1":"y"}`, want: item(first, "", "Q", "y", "xx")},
		"MedQA":      {rows: `{"question":"Q","options":{"A":"x","B":"y"},"answer_idx":"A"}`, want: item(first, "", "Q", "x", "y")},
		"BIG-bench":  {rows: `{"examples":[{"input":"Q","target_scores":{"x":1,"y":0}}]}`, want: item(first, "", "Q", "x", "y")},
		"chat":       {rows: `{"input":[{"role":"system","content":"Be brief"},{"role":"user","content":"Q"}]}`, want: item(first, "", "Q")},
		"plain text": {rows: `{"text":"Q"}`, want: item(first, "", "Q")},
		"CoQA": {
			rows: `{"story":"P","questions":["Q","R"],"answers":{"input_text":["x","y"],"answer_start":[1,2]}}`,
			want: append(item(first+"#1", "P", "Q", "x"), item(first+"#2", "P", "R", "y")...),
		},
		"a row for each choice": {
			rows: `{"question":"Q","answer":"x"}` + "\n" + `{"question":"Q","answer":"y"}` + "\n" + `{"question":"R","answer":"z"}`,
			want: append(item(first, "", "Q", "x", "y"), item("test.jsonl:3", "", "R", "z")...),
		},
		"named fields": {
			rows:   `{"text":"other","task":{"frage":"Q","wahl":[{"satz":"x"},{"satz":"y"}]}}`,
			fields: []string{"task.frage", "task.wahl.satz"},
			want:   item(first, "", "Q", "x", "y"),
		},
	} {
		var got []Item
		err := newRecordReader(c.fields).read(t.Context(), rows(strings.Split(c.rows, "\n")...), func(it Item) error {
			got = append(got, it)
			return nil
		})
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, error %v; want %q", name, got, err, c.want)
		}
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	good := Benchmark{Name: "set", Records: rows(`{"question":"Q"}`)}
	for want, spoil := range map[string]func(*Config){
		"there is no benchmark":            func(c *Config) { c.Benchmarks = nil },
		"threshold is 80":                  func(c *Config) { c.Threshold = 80 },
		"min_question is 0":                func(c *Config) { c.MinQuestion = 0 },
		"benchmark set: it has no items":   func(c *Config) { c.Benchmarks[0].Records = rows() },
		"two benchmarks have this name":    func(c *Config) { c.Benchmarks = append(c.Benchmarks, good) },
		`no benchmark has the field "qes"`: func(c *Config) { c.Fields = []string{"qes"} },
		`test.jsonl:2: none of the fields ["frage"]`: func(c *Config) {
			c.Benchmarks[0].Records = rows(`{"question":"Q"}`, `{"frage":"Q"}`)
		},
	} {
		config := Default()
		config.Benchmarks = []Benchmark{good}
		spoil(&config)
		if err := refinedweb.New(config.Stage()).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPythonsNaNCostsOnlyItself(t *testing.T) {
	file := filepath.Join(t.TempDir(), "quiz.jsonl")
	row := `{"text":"What is the capital of Burkina Faso?","choices":["Ouagadougou",NaN,"Bamako \"NaN\""],"answer":NaN}`
	if err := os.WriteFile(file, []byte(row), 0o666); err != nil {
		t.Fatal(err)
	}
	var got []string
	err := newRecordReader(nil).read(t.Context(), corpus.Read(file), func(it Item) error {
		got = it.Answers
		return nil
	})
	if want := []string{"Ouagadougou", `Bamako "NaN"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("the answers are %q, error %v; want %q", got, err, want)
	}
}
