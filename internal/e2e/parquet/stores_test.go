//go:build services

package parquet

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/parquet-go/parquet-go"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

func TestParquetInStoresAndUnderHadoop(t *testing.T) {
	servers, dir := servertest.Shared(t), t.TempDir()
	rows, csv := trades(300000)
	file := encoded(t, rows, parquet.Compression(&parquet.Snappy)) // one row group, with a page index
	mrxtest.WriteFile(t, filepath.Join(dir, "t.parquet"), file)
	mrxtest.WriteFile(t, filepath.Join(dir, "t.csv"), []byte(csv))

	inS3, inHDFS := servers.NewDirectory(servertest.S3)+"/t.parquet", servers.NewDirectory(servertest.HDFS)+"/t.parquet"
	bucket, key, _ := strings.Cut(strings.TrimPrefix(inS3, "s3://"), "/")
	_, err := servers.S3Client().PutObject(t.Context(), bucket, key, bytes.NewReader(file), int64(len(file)), minio.PutObjectOptions{})
	mrxtest.Must(t, err)
	servers.HDFS("-mkdir", "-p", strings.TrimSuffix(inHDFS, "/t.parquet"))
	servers.HDFS("-put", filepath.Join(dir, "t.parquet"), inHDFS)

	const job = "run --key symbol --reduce 'sum(volume)' --stats s.json "
	want := output(t, dir, "", job+"t.csv")
	for _, url := range []string{inS3, inHDFS} {
		gives(t, dir, csv, "run --split-size 1M "+url)
		gives(t, dir, want, job+"--local-peers 2 "+url)
		gives(t, dir, want, job+url)
		if read := bytesRead(t, dir); read > len(file)/2 {
			t.Errorf("two narrow columns of %s took %d of %d bytes", url, read, len(file))
		}
	}
	gives(t, dir, want, job+"--engine hadoop --split-size 2M "+inHDFS)
}
