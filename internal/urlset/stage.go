package urlset

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
)

// StageName is the name of [Sets.Stage].
const StageName = "after"

// Sets are the URLs that several jobs kept.
type Sets []*Set

// OpenOutputs opens the sets in the output folders of finished jobs.
func OpenOutputs(outputs []string) (Sets, error) {
	var sets Sets
	for _, output := range outputs {
		set, err := Open(filepath.Join(output, outdir.URLs))
		if os.IsNotExist(err) {
			err = fmt.Errorf("%s is not the output of a finished run: %w", output, err)
		}
		if err != nil {
			sets.Close()
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// Close closes all sets.
func (sets Sets) Close() {
	for _, set := range sets {
		set.Close()
	}
}

// Stage returns a stage that drops documents whose URL is in one of the sets.
func (sets Sets) Stage() refinedweb.Stage {
	var contents []string
	for _, set := range sets {
		contents = append(contents, fmt.Sprintf("%d URLs, hash %016x", set.Count, set.Total))
	}
	return refinedweb.Step(StageName, fingerprint.Of(contents), func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
		if doc.URL == "" {
			return nil
		}
		hash := Hash(doc.URL)
		for _, set := range sets {
			if found, err := set.Contains(hash); err != nil {
				return err
			} else if found {
				return refinedweb.Drop("already_kept")
			}
		}
		return nil
	})
}
