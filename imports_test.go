package refinedweb_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/refinedweb-go/refinedweb/"
	heavy := []string{"trafilatura", "parquet", "tiktoken", "aws", "minio", "cobra"}
	above := []string{module + "job", module + "mdr"}
	for pkg, banned := range map[string][]string{
		".":             append(heavy, "golang.org/x", "klauspost", "zeebo"),
		"./filters":     append(heavy, module+"corpus", module+"linefix"),
		"./linefix":     append(heavy, module+"corpus", module+"filters"),
		"./langid":      append(heavy, module+"corpus"),
		"./urlfilter":   append(heavy, module+"corpus"),
		"./corpus":      heavy,
		"./extract":     {"parquet", "tiktoken", module + "corpus"},
		"./minhash":     {"trafilatura", "parquet", module + "corpus", module + "suffixarray"},
		"./suffixarray": {"trafilatura", "parquet", module + "corpus", module + "minhash"},
	} {
		out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", pkg).Output()
		if err != nil {
			t.Fatal(pkg, err)
		}
		for _, name := range append(banned, above...) {
			if strings.Contains(string(out), name) {
				t.Errorf("%s links %s", pkg, name)
			}
		}
	}
}
