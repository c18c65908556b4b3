package refinedweb_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

// The names are such that one ends another, or looks like JSON.
var awkwardNames = []string{"a", "aa", "b", `"a":`, `a":`, ",", ":", "{", "}", `\`, "é", ""}

func randomObject(random *rand.Rand, depth int) map[string]any {
	name := func() string { return awkwardNames[random.IntN(len(awkwardNames))] }
	object := map[string]any{}
	for range random.IntN(6) {
		values := []any{random.IntN(100), name(), nil, []any{name()}}
		if depth > 0 {
			values = append(values, randomObject(random, depth-1), []any{randomObject(random, depth-1)})
		}
		object[name()] = values[random.IntN(len(values))]
	}
	return object
}

func TestLookupAgreesWithDecoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		object := randomObject(random, 2)
		encoded, _ := json.Marshal(object)
		if i%2 == 0 {
			encoded, _ = json.MarshalIndent(object, "", " ")
		}
		var want map[string]json.RawMessage
		if err := json.Unmarshal(encoded, &want); err != nil {
			t.Fatal(err)
		}
		fields := refinedweb.Fields{{Name: "meta", Value: string(encoded)}}
		for _, name := range awkwardNames {
			if got, found := fields.Lookup("meta." + name); got != string(want[name]) || found != (want[name] != nil) {
				t.Fatalf("%q in %s is %s, want %s", name, encoded, got, want[name])
			}
		}
	}
}
