/** Reads Redshift's system views, and keeps their history in S3. */
package io.tailrace.reports.redshift;
