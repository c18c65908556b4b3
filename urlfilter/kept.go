package urlfilter

import (
	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
)

// After returns the stage "after", which drops as "already_kept" each document
// whose URL an earlier job kept. The arguments are those jobs' output folders.
// Only a URL's scheme and host ignore case.
//
// The URLs stay on disk, at 8 bytes each, and their files stay open for as long
// as the stage is reachable. In a job, set its After field instead: then the
// job hands the earlier URLs on with its own.
func After(outputs ...string) refinedweb.Stage {
	sets, err := urlset.OpenOutputs(outputs)
	if err != nil {
		return refinedweb.Invalid(urlset.StageName, err)
	}
	return sets.Stage()
}
