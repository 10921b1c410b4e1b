/** The CSV and Parquet files that AWS DMS writes to S3. */
package io.tailrace.decode.dms;
