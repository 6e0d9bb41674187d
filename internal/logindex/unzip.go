package logindex

import (
	"mrx/internal/base/memory"
	"mrx/internal/storage"
)

// unzip returns the files with the members of zip archives in their place, and
// whether there was any. It leaves unopened the files that are known unchanged.
func (t *tracer) unzip(files []storage.File, sources []source, report func(string)) (_ []storage.File, found bool, err error) {
	for _, s := range sources {
		if !s.isUntouched() {
			s.file.TakeFingerprint()
			found = found || s.file.Zip && !t.unpack.AsIs
		}
	}
	if !found {
		return files, false, nil
	}
	var all []storage.File
	zips := storage.Unzipper{Account: memory.NewAccount(t.account.Total, t.account.others())}
	var more memory.Size
	for _, file := range files {
		err := zips.Expand(file, func(member storage.File) error {
			all, more = append(all, member), more+fileMemory+nameMemory(len(member.Name))
			return nil
		})
		if err != nil {
			return nil, false, err
		}
	}
	zips.Report(report)
	return all, true, t.account.hold(more)
}
