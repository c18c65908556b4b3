package sample_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/sample"
)

// record makes a document of a JSON object.
func record(object string) refinedweb.Document {
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object), &members); err != nil {
		panic(err)
	}
	var doc refinedweb.Document
	for _, name := range slices.Sorted(maps.Keys(members)) {
		doc.Fields.SetJSON(name, string(members[name]))
	}
	doc.Text = doc.Fields.Text("text")
	doc.Fields.Delete("text")
	return doc
}

var records = []refinedweb.Document{
	record(`{"text":"a", "n":1, "id":9007199254740993, "date":"2021", "ok":true, "tags":["x","y"], "warc-type":"r", "m":{"s":"}\",:", "deep" : {"v":0.5}}}`),
	record(`{"text":"bb", "n":2.5, "id":9007199254740992, "date":"2024", "ok":false, "tags":[], "warc-type":"\u00e9", "m":{"list":[{"v":9}], "deep":{"v":-1e3}}}`),
	record(`{"text":"ccc", "n":null, "rare":"yes", "m":null}`),
}

func selected(ctx context.Context, stage refinedweb.Stage, docs []refinedweb.Document) (string, error) {
	var texts []string
	for doc, err := range refinedweb.Apply(ctx, slices.Values(docs), stage) {
		if err != nil {
			return "", err
		}
		texts = append(texts, doc.Text)
	}
	return strings.Join(texts, " "), nil
}

func ExampleWhere() {
	fmt.Println(selected(context.Background(), sample.Where{Expression: `n > 2 || len(text) == 1`}.Stage(), records))
	// Output: a bb <nil>
}

func TestWhere(t *testing.T) {
	for expression, want := range map[string]string{
		`n >= 1`:                          "a bb",
		`n == 1.0`:                        "a",
		`n * 2 > 2 or rare == "yes"`:      "bb ccc",
		`n * 2 == 2 || rare == "yes"`:     "a ccc",
		`any(tags, # == "x") || n == nil`: "a ccc",
		`lower(rare) == "yes" || n == 1`:  "a ccc",
		`(n == nil ? 5 : n) > 2`:          "bb ccc",
		`(ok ? 1 : 0) == 0`:               "bb ccc",
		`rare not in ["yes"]`:             "a bb",
		`n == nil`:                        "ccc",
		`(n ?? 7) > 2`:                    "bb ccc",
		`!(n > 2)`:                        "a ccc",
		`id == 9007199254740993`:          "a",
		`date < "2022"`:                   "a",
		`ok`:                              "a",
		`!ok`:                             "bb ccc",
		`"y" in tags`:                     "a",
		`any(tags, # == "x")`:             "a",
		`$env["warc-type"] == "é"`:        "bb",
		`m.deep.v < 0`:                    "bb",
		`m?.deep["v"] == 0.5`:             "a",
		`m.s == '}",:'`:                   "a",
		`m.list[0].v == 9`:                "bb",
		`text matches "^[bc]+$"`:          "bb ccc",
		`rare startsWith "y" || n == 1`:   "a ccc",
		`let size = len(text); size > 2`:  "ccc",
		`(never ?? "") == "" && n != 2.5`: "a ccc",
	} {
		if got, err := selected(t.Context(), sample.Where{Expression: expression}.Stage(), records); err != nil || got != want {
			t.Errorf("%s keeps %q, want %q: %v", expression, got, want, err)
		}
	}
}

func TestWhereRefusesMistakes(t *testing.T) {
	for expression, want := range map[string]string{
		`verdikt == ""`:      "there is no field verdikt",
		`verdikt != ""`:      "there is no field verdikt",
		`true || nn > 1`:     "there is no field nn",
		`m.deep.w > 1`:       "there is no field m.deep.w",
		`date > 2020`:        "invalid operation",
		`n`:                  "must give true or false",
		`n = 1`:              "unexpected token",
		`lenght(text) > 1`:   "lenght",
		`now().Year() > 200`: "now",
		``:                   "empty",
	} {
		if _, err := selected(t.Context(), sample.Where{Expression: expression}.Stage(), records); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", expression, err, want)
		}
	}
}

func TestAMisspeltFieldEndsAnEndlessInput(t *testing.T) {
	endless := func(yield func(refinedweb.Document) bool) {
		for yield(records[0]) {
			continue
		}
	}
	for _, stage := range []refinedweb.Stage{sample.Where{Expression: "m.z > 1"}.Stage(), sample.Top{Keep: "1", By: "m.z"}.Stage()} {
		_, err := refinedweb.New(stage).Run(t.Context(), refinedweb.FromSeq(endless), nil)
		if err == nil || !strings.Contains(err.Error(), "in m: deep, s") {
			t.Errorf("%s: %v", stage.Name(), err)
		}
	}
}
