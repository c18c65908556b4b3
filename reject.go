package refinedweb

// The fields that a run adds to rejected documents and to evidence.
const (
	RejectedStageField  = "rejected_stage"
	RejectedOriginField = "rejected_origin"
	RejectedReasonField = "rejected_reason"
	RejectedErrorField  = "rejected_error" // of bad records only

	EvidenceStageField  = "stage"
	EvidenceOriginField = "origin"
)

// Reject counts a dropped document under a reason, and sends it to the
// pipeline's sink for rejected documents.
func (r *Run) Reject(doc Document, reason string) { r.RejectBad(doc, reason, nil) }

// RejectBad is like Reject, for a document that is broken or past a limit
// rather than unwanted. It also goes to the pipeline's sink for bad records,
// with the cause. A record that could not be parsed has its raw bytes as text.
func (r *Run) RejectBad(doc Document, reason string, cause error) {
	r.Notes().sampleRejected(doc, reason)
	r.reject(doc, verdict{reason, cause})
}

func (n *Notes) sampleRejected(doc Document, reason string) {
	n.Sample("rejected:"+reason, Sample{Document: doc.Name(), URL: doc.URL, Text: doc.Text})
}

func (r *Run) reject(doc Document, why verdict) {
	group := r.Group(doc)
	r.mu.Lock()
	r.stage.Rejected[why.reason]++
	if r.config.GroupBy != "" {
		r.stage.group(group).Rejected[why.reason]++
	}
	r.mu.Unlock()
	isBad := why.cause != nil
	if isBad {
		r.Notes().Count("bad_records", 1)
	}

	if r.config.Rejected == nil && (!isBad || r.config.Bad == nil) {
		return
	}
	doc = r.label(doc, RejectedStageField, RejectedOriginField)
	doc.Fields.SetText(RejectedReasonField, why.reason)
	if isBad {
		doc.Fields.SetText(RejectedErrorField, why.cause.Error())
		r.setAside(aside{r.config.Bad, doc})
	}
	r.setAside(aside{r.config.Rejected, doc})
}

// Record sends evidence of a decision to the pipeline's sink for it. A record
// is a Document, so that any writer can store it: its Origin is that of the
// document in question, its text a telling excerpt, its fields the details.
func (r *Run) Record(record Document) {
	if r.config.Evidence == nil {
		return
	}
	if r.config.Mask != nil {
		record.Text = r.config.Mask(record.Text)
	}
	r.setAside(aside{r.config.Evidence, r.label(record, EvidenceStageField, EvidenceOriginField)})
}

func (r *Run) label(doc Document, stageField, originField string) Document {
	doc.Schema = "" // side sinks mix sources, so no one schema fits
	doc.Fields.SetText(stageField, r.stage.Name)
	doc.Fields.SetText(originField, doc.Origin.String())
	return doc
}

// An aside is a document bound for a sink other than the main one.
type aside struct {
	sink Sink
	doc  Document
}

// setAside writes a, after all documents that entered the run before it.
func (r *Run) setAside(a aside) {
	if a.sink == nil {
		return
	}
	for later := r.next; later != nil; later = later.next {
		if queue := later.queue.Load(); queue != nil {
			(*queue)(a)
			return
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Err() != nil {
		return
	}
	if err := a.sink.Write(a.doc); err != nil {
		r.cancel(stageError("write", err))
	}
}
