module guarded

go 1.24
