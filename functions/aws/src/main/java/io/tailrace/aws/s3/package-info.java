/** Files in S3, and the queue that announces them. */
package io.tailrace.aws.s3;
