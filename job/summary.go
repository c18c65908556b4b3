package job

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// printSummary prints the funnel, what needs the user's eye, and where things are.
func printSummary(w io.Writer, r *Report, output string) {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n", &r.Report)
	for _, role := range slices.Sorted(maps.Keys(r.Used)) {
		fmt.Fprintf(&out, "%s: %s\n", role, r.Used[role])
	}
	for _, stage := range r.Stages {
		counts := cmp.Or(stage.Notes, &refinedweb.Notes{}).Counts
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			if warning := warning(name, counts[name]); warning != "" {
				fmt.Fprintf(&out, "Note from %s: %s\n", stage.Name, warning)
			}
		}
	}
	var damage []string
	for _, d := range r.Damaged {
		damage = append(damage, d.Error)
	}
	for _, line := range firstFew(damage) {
		fmt.Fprintf(&out, "Damaged: %s\n", line)
	}
	if output != "" {
		for _, place := range [][2]string{
			{"Shards", dataDir}, {"Index", indexDir}, {"Rejected", rejectedDir}, {"Evidence", evidenceDir}, {"Report", htmlFile},
		} {
			if path := filepath.Join(output, place[1]); !missing(path) {
				fmt.Fprintf(&out, "%s: %s\n", place[0], path)
			}
		}
	}
	_, _ = io.WriteString(w, display.Safe(out.String()))
}

// warning explains a stage's counter, if it is one that users should act on.
func warning(counter string, n int64) string {
	switch language, unknown := strings.CutPrefix(counter, "no_settings_for_language_"); {
	case n == 0:
	case counter == "bad_records":
		return fmt.Sprintf("%s set aside as broken or past a limit", display.Plural(n, "record"))
	case counter == "protected_bad_records":
		return fmt.Sprintf("%s of the protected corpus could not be read", display.Plural(n, "record"))
	case counter == "protected_too_short":
		return fmt.Sprintf("%s shorter than the run length, so not found inside a page; "+
			"lower --min-tokens (the setting exact.min_tokens, with exact.min_span_chars) to catch such texts", display.Plural(n, "protected text"))
	case unknown:
		return fmt.Sprintf("no settings for the language %q: %s got only the rules that hold for any", language, display.Plural(n, "document"))
	}
	return ""
}
