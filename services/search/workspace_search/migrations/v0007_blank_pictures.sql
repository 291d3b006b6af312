-- Bytes in which no text was found, so that a photograph that is moved or copied does not go to OCR again.
CREATE TABLE blanks (
    sha256 text NOT NULL,
    type text NOT NULL,
    recipe text NOT NULL,
    PRIMARY KEY (sha256, type)
);
