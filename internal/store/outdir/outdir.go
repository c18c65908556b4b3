// Package outdir names the places in a job's output folder that other packages
// read. Paths are relative to that folder, with slashes.
package outdir

const (
	// Data is the folder of finished shards.
	Data = "data"
	// Rejected is the folder of bad records, and on request of all dropped documents.
	Rejected = "rejected"
	// URLs is the folder of the set of kept URLs.
	URLs = "urls"
	// Manifest is written first, and so marks the folder as a job's.
	Manifest = "job/manifest.json"
	// Report is written last, and so marks the job as finished.
	Report = "report.json"
	// ReportPage shows the report to people.
	ReportPage = "report.html"
	// Index describes a saved index. A job that makes one has no shards.
	Index = "index/index.json"
)
