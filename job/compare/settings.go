package compare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/job"
)

// A Setting is one on which two runs differ.
type Setting struct {
	// Key is as in config.toml, such as "quality.min_words", or says in words
	// what else differs, such as "release".
	Key string
	// Values has "" for a run without the setting, as one of an older release may be.
	Values [2]string
}

// settings hold values by key. A list has several.
type settings map[string][]string

// readSettings returns all that a report says of how its run was made.
func readSettings(report *job.Report) (settings, error) {
	var config map[string]any
	if err := toml.Unmarshal([]byte(report.Config), &config); err != nil {
		return nil, err
	}
	s := settings{}
	for key, value := range config {
		s.add(key, value)
	}
	for role, what := range report.Used {
		s[role] = []string{what}
	}
	for _, file := range report.Files {
		s["inputs"] = append(s["inputs"], file.Input)
	}
	if report.Release != "" {
		s["release"] = []string{report.Release}
	}
	return s, nil
}

// add flattens a TOML value into dotted keys.
func (s settings) add(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			s.add(key+"."+name, member)
		}
	case []any:
		for i, item := range value {
			if _, isTable := item.(map[string]any); isTable {
				s.add(key+"."+strconv.Itoa(i+1), item)
			} else {
				s.add(key, item)
			}
		}
	case string:
		if value != "" {
			s[key] = append(s[key], value)
		}
	default:
		s[key] = append(s[key], fmt.Sprint(value))
	}
}

func (s settings) hasTable(table string) bool {
	for key := range s {
		if strings.HasPrefix(key, table+".") {
			return true
		}
	}
	return false
}

func differentSettings(runs [2]Run) (different []Setting) {
	a, b := runs[0].settings, runs[1].settings
	either := maps.Clone(a)
	maps.Copy(either, b)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if !slices.Equal(a[key], b[key]) && !isIdleNovelty(runs, key) {
			different = append(different, Setting{key, [2]string{describe(a[key], b[key]), describe(b[key], a[key])}})
		}
	}
	return different
}

// isIdleNovelty reports whether a key is one that the release of one run did not
// have, and that is off in the other or belongs to a stage that it did not run.
func isIdleNovelty(runs [2]Run, key string) bool {
	if runs[0].Report.Release == runs[1].Report.Release {
		return false
	}
	if slices.Equal(slices.Concat(runs[0].settings[key], runs[1].settings[key]), []string{"false"}) {
		return true
	}
	table, _, inTable := strings.Cut(key, ".")
	isNew := !runs[0].settings.hasTable(table) || !runs[1].settings.hasTable(table)
	return inTable && isNew && !runs[0].hasStage(table) && !runs[1].hasStage(table)
}

// describe lists values. Of a long list it names only some that the other lacks.
func describe(values, other []string) string {
	const longest, named = 16, 3
	if len(values) <= longest {
		return strings.Join(values, ", ")
	}
	shared := map[string]bool{}
	for _, value := range other {
		shared[value] = true
	}
	own := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return shared[value] })
	text := display.Plural(int64(len(values)), "item")
	if len(own) > 0 {
		text += fmt.Sprintf("; %s only here, such as %s", display.Count(int64(len(own))), strings.Join(own[:min(len(own), named)], ", "))
	}
	return text
}
