AWSTemplateFormatVersion: "2010-09-09"
Description: A DMS task from MongoDB to Redshift, and optionally a second one to S3.

Parameters:
  InstanceArn:
    Type: String
    Description: The replication instance, such as the output of dms-instance.yaml.
  SourceSecretArn:
    Type: String
    AllowedPattern: arn:[^:]+:secretsmanager:.+
    Description: A secret with the username, password, host and port of a MongoDB replica set.
  Database:
    Type: String
    AllowedPattern: '[^"\\]+'
  AuthSource:
    Type: String
    Default: admin
    Description: The database that holds the MongoDB user.
  Collections:
    Type: String
    Default: "%"
    AllowedPattern: '[^"\\]+'
    Description: "% is a wildcard."
  Mode:
    Type: String
    Default: document
    AllowedValues: [document, table]
    Description: document keeps each document whole in _doc. table makes a column per sampled field and drops the rest.
  DocumentsToSample:
    Type: Number
    Default: 10000
    MinValue: 1
    Description: Table mode only.
  SslMode:
    Type: String
    Default: verify-full
    AllowedValues: [verify-full, require, none]
    Description: TLS to the source.
  CertificateArn:
    Type: String
    Default: ""
    Description: The CA of the source, from `aws dms import-certificate`. verify-full needs it.
  RedshiftSecretArn:
    Type: String
    AllowedPattern: arn:[^:]+:secretsmanager:.+
    Description: A secret with the username, password, host and port of a cluster in this account and Region.
  RedshiftDatabase:
    Type: String
    Default: dev
  SecretsManagerHost:
    Type: String
    Default: ""
    AllowedPattern: '[A-Za-z0-9.-]*'
    Description: For private subnets, the DNS name of the VPC endpoint for Secrets Manager, such as the output of network.yaml.
  KmsKeyArn:
    Type: String
    Default: ""
    Description: The customer managed key of the two secrets, if they have one.
  Bucket:
    Type: String
    Default: ""
    Description: An existing bucket for a second copy as files. Optional.
  Folder:
    Type: String
    Default: dms
    AllowedPattern: '[^/](.*[^/])?'

Rules:
  VerifyingNeedsACertificate:
    RuleCondition: !Equals [!Ref SslMode, verify-full]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: Set CertificateArn to the CA of the source.

Conditions:
  InTableMode: !Equals [!Ref Mode, table]
  HasCertificate: !Not [!Equals [!Ref CertificateArn, ""]]
  HasSecretsManagerHost: !Not [!Equals [!Ref SecretsManagerHost, ""]]
  HasKmsKey: !Not [!Equals [!Ref KmsKeyArn, ""]]
  AlsoToS3: !Not [!Equals [!Ref Bucket, ""]]

Resources:
  SecretRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: !Sub "dms.${AWS::Region}.amazonaws.com"}
      Policies:
        - PolicyName: ReadSecrets
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: [!Ref SourceSecretArn, !Ref RedshiftSecretArn]
              - !If
                - HasKmsKey
                - {Effect: Allow, Action: ["kms:Decrypt", "kms:DescribeKey"], Resource: !Ref KmsKeyArn}
                - !Ref AWS::NoValue

  Source:
    Type: AWS::DMS::Endpoint
    Properties:
      EndpointType: source
      EngineName: mongodb
      DatabaseName: !Ref Database
      SslMode: !Ref SslMode
      CertificateArn: !If [HasCertificate, !Ref CertificateArn, !Ref AWS::NoValue]
      ExtraConnectionAttributes: !If [HasSecretsManagerHost, !Sub "secretsManagerEndpointOverride=${SecretsManagerHost}", !Ref AWS::NoValue]
      MongoDbSettings:
        SecretsManagerSecretId: !Ref SourceSecretArn
        SecretsManagerAccessRoleArn: !GetAtt SecretRole.Arn
        DatabaseName: !Ref Database
        AuthType: password
        AuthMechanism: default
        AuthSource: !Ref AuthSource
        NestingLevel: !If [InTableMode, one, none]
        DocsToInvestigate: !If [InTableMode, !Ref DocumentsToSample, !Ref AWS::NoValue]
        # Updates and deletes find their row by this column.
        ExtractDocId: !If [InTableMode, !Ref AWS::NoValue, "true"]

  RedshiftTarget:
    Type: AWS::DMS::Endpoint
    Properties:
      EndpointType: target
      EngineName: redshift
      DatabaseName: !Ref RedshiftDatabase
      ExtraConnectionAttributes: !If [HasSecretsManagerHost, !Sub "secretsManagerEndpointOverride=${SecretsManagerHost}", !Ref AWS::NoValue]
      RedshiftSettings:
        SecretsManagerSecretId: !Ref RedshiftSecretArn
        SecretsManagerAccessRoleArn: !GetAtt SecretRole.Arn
        TruncateColumns: false
        AcceptAnyDate: false
        EmptyAsNull: false

  RedshiftTask:
    Type: AWS::DMS::ReplicationTask
    Properties:
      ReplicationTaskIdentifier: !Sub ${AWS::StackName}-redshift
      ReplicationInstanceArn: !Ref InstanceArn
      SourceEndpointArn: !Ref Source
      TargetEndpointArn: !Ref RedshiftTarget
      MigrationType: full-load-and-cdc
      TableMappings: !Sub |
        {"rules": [{"rule-type": "selection", "rule-id": "1", "rule-name": "collections", "rule-action": "include",
                    "object-locator": {"schema-name": "${Database}", "table-name": "${Collections}"}}]}
      # 63 KB is the most that a Redshift target takes in one text value.
      ReplicationTaskSettings: |
        {"TargetMetadata": {"SupportLobs": true, "FullLobMode": false, "LimitedSizeLobMode": true,
                            "LobMaxSize": 63, "BatchApplyEnabled": true},
         "ErrorBehavior": {"DataErrorPolicy": "SUSPEND_TABLE", "DataTruncationErrorPolicy": "SUSPEND_TABLE",
                           "FailOnNoTablesCaptured": true},
         "Logging": {"EnableLogging": true}}

  BucketRole:
    Type: AWS::IAM::Role
    Condition: AlsoToS3
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: dms.amazonaws.com}
      Policies:
        - PolicyName: WriteFiles
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["s3:PutObject", "s3:PutObjectTagging", "s3:DeleteObject"]
                Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/${Folder}/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}

  S3Target:
    Type: AWS::DMS::Endpoint
    Condition: AlsoToS3
    Properties:
      EndpointType: target
      EngineName: s3
      S3Settings:
        ServiceAccessRoleArn: !GetAtt BucketRole.Arn
        BucketName: !Ref Bucket
        BucketFolder: !Ref Folder
        DataFormat: csv
        CompressionType: gzip
        AddColumnName: true
        IncludeOpForFullLoad: true
        TimestampColumnName: _dms_time
        UseTaskStartTimeForFullLoadTimestamp: true
        CsvNullValue: '\N'

  S3Task:
    Type: AWS::DMS::ReplicationTask
    Condition: AlsoToS3
    Properties:
      ReplicationTaskIdentifier: !Sub ${AWS::StackName}-s3
      ReplicationInstanceArn: !Ref InstanceArn
      SourceEndpointArn: !Ref Source
      TargetEndpointArn: !Ref S3Target
      MigrationType: full-load-and-cdc
      TableMappings: !Sub |
        {"rules": [{"rule-type": "selection", "rule-id": "1", "rule-name": "collections", "rule-action": "include",
                    "object-locator": {"schema-name": "${Database}", "table-name": "${Collections}"}}]}
      # DMS reserves LobMaxSize for each row of a commit, so the commits are small.
      ReplicationTaskSettings: |
        {"TargetMetadata": {"SupportLobs": true, "FullLobMode": false, "LimitedSizeLobMode": true,
                            "LobMaxSize": 1024, "BatchApplyEnabled": false},
         "FullLoadSettings": {"CommitRate": 1000, "MaxFullLoadSubTasks": 2},
         "ErrorBehavior": {"DataErrorPolicy": "SUSPEND_TABLE", "DataTruncationErrorPolicy": "SUSPEND_TABLE",
                           "FailOnNoTablesCaptured": true},
         "Logging": {"EnableLogging": true}}

Outputs:
  RedshiftTaskArn:
    Description: CloudFormation does not start the task.
    Value: !Ref RedshiftTask
  S3TaskArn:
    Condition: AlsoToS3
    Value: !Ref S3Task
  S3EndpointArn:
    Condition: AlsoToS3
    Description: For the DmsEndpointArn parameter of template.yaml.
    Value: !Ref S3Target
