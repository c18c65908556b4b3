package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReportKeepsCrawledTextAsTextInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium, and no -short")
	}
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	markup := `</pre><img src="` + server.URL + `"><script>document.title="taken"</script>`
	input := file(t, "in.jsonl", fmt.Sprintf(`{"text":%q,"url":%q}`, markup, "http://a.example/"+markup))
	output, _ := runJob(t, "run", "--stages", "extract,repetition,quality,minhash,exact", input, sample)

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + filepath.Join(output, "report.html"),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, args...).Output()
	must(t, err)
	for _, want := range []string{"<title>refinedweb report</title>", "&lt;/pre&gt;&lt;img", "Histogram of top_2_gram", "almanac.example", "before and after"} {
		if !strings.Contains(string(dom), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(string(dom), "<script") || strings.Contains(string(dom), "<img") || strings.Contains(string(dom), "ZgotmplZ") || requests.Load() > 0 {
		t.Errorf("markup came alive, or a value was refused; %d requests", requests.Load())
	}
}

func TestReportMasksWhatTheRecipeMasks(t *testing.T) {
	output, _ := runJob(t, "run", "--stages", "quality,pii", file(t, "in.jsonl", `{"text":"Write to ada@mail.test today"}`))
	if page := content(t, output, "report.html") + content(t, output, "report.json"); strings.Contains(page, "ada@") || !strings.Contains(page, "Write to ") {
		t.Error("the report lacks the sample, or shows the address")
	}
}
