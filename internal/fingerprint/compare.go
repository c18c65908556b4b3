package fingerprint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// A Difference is one setting's two values, of which "" is unset.
type Difference struct{ Key, Old, Now string }

func (d Difference) String() string {
	return fmt.Sprintf("%s was %.80s and is now %.80s", d.Key, cmp.Or(d.Old, "unset"), cmp.Or(d.Now, "unset"))
}

// IsNewAndOff reports whether the setting is one that an older release lacked,
// at its zero value.
func (d Difference) IsNewAndOff() bool {
	return d.Old == "" && slices.Contains([]string{"false", "0", `""`, "[]"}, d.Now)
}

// Compare compares two fingerprints, looking into those that are JSON objects.
func Compare(key, old, now string) []Difference {
	if old == now {
		return nil
	}
	var before, after map[string]json.RawMessage
	if json.Unmarshal([]byte(old), &before) != nil || json.Unmarshal([]byte(now), &after) != nil {
		return []Difference{{key, old, now}}
	}
	members := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(members)
	var found []Difference
	for _, member := range slices.Compact(members) {
		found = append(found, Compare(key+": "+member, string(before[member]), string(after[member]))...)
	}
	return found
}
