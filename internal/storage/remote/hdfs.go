package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"

	"mrx/internal/base/memory"

	"github.com/colinmarc/hdfs/v2"
)

func (at location) hdfsPath() string { return path.Clean("/" + at.path) }

func statusOf(info fs.FileInfo) *hdfs.FileStatus {
	status, _ := info.Sys().(*hdfs.FileStatus) // always
	return status
}

func versionOf(info fs.FileInfo) string {
	return version(statusOf(info).GetFileId(), statusOf(info).GetModificationTime())
}

func version(id, modified uint64) string {
	return strconv.FormatUint(id, 36) + "@" + strconv.FormatUint(modified, 36)
}

func entryOf(at location, info fs.FileInfo) Entry {
	if info.IsDir() {
		return Entry{URL: at.asDirectory().url, Dir: true}
	}
	return Entry{URL: at.url, Size: info.Size(), Version: versionOf(info)}
}

func (c *cluster) info(ctx context.Context, name string) (info fs.FileInfo, err error) {
	err = c.do(ctx, func(client *hdfs.Client) (err error) {
		info, err = client.Stat(name)
		return err
	})
	return info, err
}

func (c *cluster) stat(ctx context.Context, at location) (Entry, error) {
	if err := at.checkNotRaw(); err != nil {
		return Entry{}, err
	}
	info, err := c.info(ctx, at.hdfsPath())
	if err != nil {
		return Entry{}, err
	}
	return entryOf(at, info), nil
}

func (c *cluster) list(ctx context.Context, dir location, _ Wanted, account *memory.Account) (entries []Entry, err error) {
	var held memory.Size
	var refusal error
	err = c.do(ctx, func(client *hdfs.Client) error {
		account.Release(held) // by an earlier attempt
		entries, held = nil, 0
		return eachIn(client, dir.hdfsPath(), func(info fs.FileInfo) bool {
			entry := entryOf(location{url: dir.url + info.Name()}, info)
			entries, held = append(entries, entry), held+entry.Memory()
			refusal = account.Charge(entry.Memory())
			return refusal == nil
		})
	})
	return entries, cmp.Or(refusal, err)
}

// eachIn passes on a directory's entries, a page at a time, until visit returns false.
func eachIn(client *hdfs.Client, dir string, visit func(fs.FileInfo) bool) error {
	const pageSize = 1000
	opened, err := client.Open(dir)
	for err == nil {
		var page []fs.FileInfo
		page, err = opened.Readdir(pageSize)
		if err == io.EOF { // a wrapped one is a broken connection
			return nil
		}
		for _, info := range page {
			if !visit(info) {
				return nil
			}
		}
	}
	return err
}

func (c *cluster) read(ctx context.Context, at location, file Entry, offset, end int64) (io.ReadCloser, error) {
	s, err := c.borrow(ctx)
	if err != nil {
		return nil, err
	}
	r := &blockReader{session: s, path: at.hdfsPath(), file: file}
	var key *fileKey
	info, err := s.Stat(r.path)
	if err = explainHDFS(r.check(info, err)); err == nil {
		key, err = s.keyOf(ctx, info)
	}
	if key != nil {
		r.path = rawRoot + r.path
	}
	var stored io.ReadCloser = r
	switch {
	case err != nil:
		s.giveBack(!isTransient(err))
	case isErasureCoded(info):
		s.giveBack(true)
		stored, err = c.readOverWeb(ctx, r.path, file, offset, end, int64(statusOf(info).GetBlocksize()))
		err = throughWeb(err)
	default:
		if err = explainHDFS(r.open(offset)); err != nil {
			s.giveBack(!isTransient(err))
		}
	}
	switch {
	case err != nil:
		return nil, c.nameUser(err)
	case key != nil:
		return key.decrypt(stored, offset), nil
	}
	return stored, nil
}

type blockReader struct {
	session *session
	path    string
	file    Entry
	opened  *hdfs.FileReader
	failed  bool
}

func (r *blockReader) open(offset int64) (err error) {
	if r.opened, err = r.session.Open(r.path); err != nil {
		return r.check(nil, err)
	}
	if err := r.check(r.opened.Stat(), nil); err != nil {
		return err
	}
	// This fetches the list of blocks, by name: the file may have been replaced since Open.
	_, readErr := r.opened.Read(nil)
	if err := cmp.Or(r.check(r.session.Stat(r.path)), readErr); err != nil {
		return err
	}
	preferLocalReplicas(r.opened)
	_, err = r.opened.Seek(offset, io.SeekStart)
	return err
}

// check fails unless the outcome of a look-up shows the file as it was listed.
func (r *blockReader) check(info fs.FileInfo, err error) error {
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err != nil || versionOf(info) != r.file.Version || info.Size() < r.file.Size:
		return permanentError{errChanged}
	}
	return nil
}

func (r *blockReader) Read(p []byte) (int, error) {
	n, err := r.opened.Read(p)
	r.failed = err != nil
	return n, explainHDFS(err)
}

func (r *blockReader) Close() error {
	defer r.session.giveBack(!r.failed)
	return r.opened.Close()
}
