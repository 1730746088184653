//! A stand-in for Everything, for es.exe, or the host of an SDK, as it is asked.

#[cfg(windows)]
mod client;
#[cfg(windows)]
mod es;
#[cfg(windows)]
mod everything;

fn main() {
    #[cfg(windows)]
    {
        everfind_everything::serve_sdk_if_asked();
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        match arguments.as_slice() {
            [role, instance, mode] if role == "everything" => everything::run(instance, mode),
            _ => es::run(&arguments),
        }
    }
}
