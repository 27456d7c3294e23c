// What a `compact` pass keeps in its `count` buffer. Set `alive` during set-up.
struct Census {
    alive: u32,     // the agents fill the slots below this
    survivors: u32, // those from here up to `alive` were just born
    refused: u32,   // births for which the last pass had no room
}
